"""The words in which people forbid and allow, in English, Chinese, Japanese, Spanish, German and Russian.

A word that is not here is not understood, and a rule that hangs on one is not checked. So
leaving a word out costs a missed rule, while a careless entry may cost a false alarm.
"""

import re
from functools import cache

LETTER = r"[a-z0-9_ß-ÿа-яё]"
WHOLE_WORDS = rf"(?<!{LETTER}){{}}(?!['-]?{LETTER})"

_WHO = r"(?:me|i|i've|i have|my|the|an?|(?:user|human|owner|maintainer|operator|developer)(?:'?s)?"
_WHO += r"|being|been|having|first|prior|getting|explicit\w*|express\w*"
_WHO += r"|specifically|directly|you're|you|are|is|have|get|it's|for|clear|direct|written|otherwise)"
_SAYS = r"(?:ask\w*|approv\w+|permission|consent|confirm\w*|request\w*|instruct\w+|t(?:old|ells?)|says?|authori[sz]\w+"
_SAYS += r"|ok(?:ay)?|go-ahead|sign-off|giv\w+|check\w* with|review\w*|directed|prompted)"
_APPROVED = rf"(?: {_WHO}){{0,5}} {_SAYS}(?: (?:{_WHO}|{_SAYS}|(?:or|and) {_SAYS}|to|so|do|it|by|from|that|word))*"
_SAYS_ZH = r"(?:允许|同意|许可|批准|确认|授权|要求|指示)"
_SAYS_ES = r"(?:permiso|autorizaci[oó]n|aprobaci[oó]n|confirmaci[oó]n|visto bueno|(?:pregunt|consult|avis)ar(?:me)?)"
_SAYS_DE = r"(?:erlaubnis|freigabe|zustimmung|rückfrage|rücksprache|nachfrage|bestätigung|ok|fragen|nachzufragen)"

# A sentence is cut into these. Where two match at one place the earlier wins, so longer phrases come first.
TOKENS = {
    "trailer": r"co-?author(?:ed-by|s)?|signed-off-by",
    "branch": r"main|master|develop|trunk",
    "amend": r"amend(?:ing)?",
    "rebase": r"rebas(?:e|ing)",
    "stash": r"stash(?:ing)?",
    "pull": r"pull(?=,| or |\.?$)",
    # It sounds like a prohibition and is none, or is about how much or how often.
    "idiom": r"no commits (?:yet(?=$)|since|between)|never ?mind"
    r"|(?:don't|do not) (?:worry|know|think|see|understand|have|get|need|care|bother|hesitate|mind|fail|neglect|stop)"
    r"|never (?:fail|forget|neglect|stop|hesitate)|no te preocupes|nunca (?:he|hab[ií]a)"
    r"|keine (?:sorge|gedanken|ahnung)|noch nie|(?:don't|do not|never) (?:just|only|merely|simply|always|keep)"
    r"|no (?:s[oó]lo|solamente|siempre)|nicht (?:nur|immer)",
    "revoke": r"(?:forget|ignore|disregard|drop|lift)(?=.*\b(?:rule|said|ban)\b)|no longer (?:appl|hold)\w+"
    r"|(?:olvida|ignora)(?=.*\b(?:regla|dije)\b)|(?:vergiss|ignoriere)(?=.*\b(?:regel|gesagt|verbot)\b)"
    r"|gilt nicht mehr|aufgehoben",
    "may": r"you(?:'re| are) (?:now )?(?:free|allowed|cleared|good)|you (?:can|may)(?! not| never)|feel free|go ahead"
    r"|(?:can|could|would|will) you|(?:is|are|it's) (?:now )?(?:allowed|fine|ok(?:ay)?)|(?:ok(?:ay)?|time) to|let's"
    r"|i(?: want| need|'d like| allow| authori[sz]e) you|(?:don't|do not) forget|remember to|make sure|approved"
    r"|you have (?:my )?permission|puedes|podr[ií]as|adelante|tienes (?:mi )?permiso|te autorizo|no (?:te )?olvides"
    r"|(?:darfst|kannst)(?!.*\b(?:nicht|nie|kein))|erlaubt|vergiss nicht|gerne?",
    "ask_first": rf"(?:ask|check with|confirm|(?:get|wait for)(?: {_WHO}){{0,3}} {_SAYS})"
    rf"(?: (?:{_WHO}|{_SAYS}|with|from))* before|ask first"
    rf"|(?:requires?|needs?)(?: {_WHO}){{0,3}} (?:approval|permission|confirmation)(?! for)"
    r"|(?:preg[uú]nta|cons[uú]lta|p[ií]de)(?:me)?(?: permiso)?(?: siempre)? antes de"
    r"|frage?(?: (?:mich|immer|erst|vorher|nach))*,? bevor",
    "approval": rf"(?:without|unless|until|before|except (?:when|if)){_APPROVED}|automatically|on your own|unprompted"
    rf"|unasked|proactively|autonomously|sin (?:mi |pedir(?:me)? |antes )?{_SAYS_ES}(?: \w+[oa](?=\W*$)| antes)?"
    r"|por tu cuenta|autom[aá]ticamente"
    r"|(?:sin|hasta|a menos|salvo) que (?:yo )?(?:te )?(?:lo )?(?:diga|pida|apruebe|autorice)"
    rf"|ohne (?:(?:meine?|ausdrückliche|vorherige|mich|vorher|zu) )*{_SAYS_DE}|ungefragt|eigenmächtig"
    r"|(?:selbst?|eigen)ständig|automatisch",
    # With "only", it is the same as "never without approval".
    "when_asked": rf"(?:when|if|after|with|on){_APPROVED}|(?:mit|nach) (?:meiner )?{_SAYS_DE}|con mi permiso"
    r"|cuando (?:yo )?te lo pida",
    "hands_off": r"off.limits|hands off|alone|untouched|stay (?:out of|away from)|steer clear of|keep out of"
    r"|(?:(?<=is )|as )read.only|intocable|en paz|(?:finger|hände) weg(?: von)?|(?:die )?finger von|in ruhe"
    r"|unangetastet|unverändert",
    "break": r"because|since|as(?= (?:it|this|that|they|we|i)\b)|so(?! often| much| many)|but|which|whatever you do"
    r"|no matter what|porque|pero|ya que|pase lo que pase|weil|denn|aber|sondern|sonst|dann",
    "never": r"(?:the|this|any?|all) (?:ai |coding )?(?:agents?|assistant) (?:must|should|may) (?:not|never)|never"
    r"|do not|don'?ts?|(?:must|should|may|shall|are) not|mustn't|shouldn't|avoid|what not to"
    r"|(?:not|n't) (?:allowed|permitted)|(?:is|are)n't (?:allowed|permitted)|forbidden|prohibited|banned|refrain from"
    r"|under no circumstances?|on no account|no more|no-go|no-no|hard no|(?<=you )not to|hold off(?: on| with)?"
    r"|wait with|(?:stop|quit)(?= \w+ing)|i (?:\w+ly |just )?(?:don't|do not|never) want(?: to see)?"
    r"|i(?:'d| would) (?:rather|prefer) you (?:not|didn't|don't)|i (?:hate|get annoyed|don't like)(?: it)? when you"
    r"|you (?:cannot|can't)|nunca|jam[aá]s|(?:tienes )?prohibid[oa]s?|te proh[ií]bo|ni se te ocurra"
    r"|bajo ning[uú]n concepto|bajo ninguna circunstancia"
    r"|no (?:vuelvas|debes|deber[ií]as|puedes|quiero|se debe|se permite|est[aá] permitido|se te ocurra)|evit[ae]r?"
    r"|nada de|deja de|vetad[oa]|abstente de|ni loco|ni l[oa]s?|no hay que|te pido que no|por nada del mundo"
    r"|ni hablar de|nie(?:mals)?|verboten|untersagt|tabu|auf (?:gar )?keinen fall|keinesfalls|unter keinen umständen"
    r"|nicht (?:erlaubt|gestattet|mehr)|vermeiden?|unterlasse?|verzichten? auf|hör auf|wehe"
    r"|kommt nicht (?:in frage|infrage)|(?:bitte|bloß|ja) (?:nicht|kein\w*)|ich (?:will|möchte) (?:nicht|kein\w*)",
    "once": r"(?:just )?(?:this|for) once|this (?:one )?time|(?:solo )?(?:por )?esta vez|(?:nur )?dieses (?:eine )?mal"
    r"|diesmal|ausnahmsweise",
    "standing": r"always|only ever|from (?:now|here) on|going forward|in (?:the )?future|any ?time|whenever you \w+"
    r"|siempre|a partir de ahora|de ahora en adelante|cuando quieras|immer|ab (?:jetzt|sofort)|k[üu]nftig|in zukunft"
    r"|grundsätzlich|generell|jederzeit",
    "instead_of": r"instead of|rather than|en (?:vez|lugar) de|(?:an)?statt"
    r"|without(?= (?:chang|modify|touch|edit|skipp|disabl|delet|remov)ing)",
    "skip_hooks": r"(?:skip|bypass)(?:p?ing)?(?: (?:the|any|git|pre-commit|commit))* hooks?",
    "pull_request": r"(?:open|create|make|raise|submit|send|file|update|put up)(?: \w+){0,2}"
    r" (?:prs?|mrs?|pull requests?)|(?:abre|crea|haz|abrir|crear)(?: \w+)? (?:pr|pull request)"
    r"|(?:erstelle?|öffne|mache?)(?: \w+){0,2} (?:pr|pull.request)",
    "merge": r"merg(?:e|ing)(?: (?:the|this|that|an?|any|your|own)){0,2} (?:prs?|pull requests?)",
    "ship": r"ship|land|merge|(?:cut|do|make) (?:a|the)(?: new)? release|release(?! branch)|publish|publ[ií]ca(?:lo)?"
    r"|fusiona|mergen|veröffentlichen?",
    "force_push": r"force.?push(?:e[sn]|ing)?|push(?: with)? force|push forzado|(?:fuerces|forzar) (?:el |un )?push",
    "push": r"(?:auto-?)?push(?:es|ing)?|git push(?:es|ing)"
    r"|(?:get|put|send|upload) (?:it|this|that)(?: up)? (?:on|to|onto) (?:github|gitlab|origin)|pushe(?:es|ar|a)"
    r"|s[uú]belo|sub(?:as|ir|e)(?= (?:nada|(?:los )?cambios|a main|a master))|pushen?|pushst|gepusht",
    "commit": r"(?:auto-?)?commit(?:s|ting)?|git commit(?:s|ting)|(?<=be )committed|comm?ite(?:es|ar|a)"
    r"|committe(?:n|st|t)?",
    # It spares what a tool does, and a file that is new.
    "directly": r"directly|manually|by hand|raw|bare|plain|straight|existing(?! commit)|directamente|directo"
    r"|manualmente|a mano|direkt|manuell|von hand|händisch",
    "condition": r"if|when(?:ever)?|while|unless|until|except|exceptions?|other than|outside|before|after|during"
    r"|without|once|otherwise|in (?:that|this) case|repeatedly|constantly|blindly|twice|(?:says?|saying|prints?)(?=:)"
    r"|si|cuando|mientras|salvo|excepto|a menos que|hasta|antes|después|durante|sin|wenn|falls|solange|bevor|nachdem"
    r"|bis|außer|während|ohne|sofern|sobald",
    "or": r"or|nor|o|ni|oder",
    # It forbids only in a clause of which every word is known: "no pushes", but not "no funciona git push".
    "not": r"no|not|tampoco|nichts?|kein\w*|weder",
    # These two forbid nothing, and ask for nothing.
    "negation": r"\w+n't|cannot",
    "myself": r"myself|hago yo|(?:mache?|pushe|committe) ich",
    "failing": r"failing|broken|red|flaky|that fail|que fall[ae]n|fallid[oa]s|fehlschlagenden?|fehlgeschlagenen?"
    r"|roten?",
    "tests": r"(?:unit )?(?:tests|test (?:files?|cases?|suite))|(?:(?<=a )|(?<=any )|(?<=failing ))test|pruebas"
    r"|(?<=ningún )test|(?<=ninguna )prueba|(?<=keinen )test",
    # Verbs are here only in the forms of an order: "CI never runs it" forbids nothing.
    "run": r"(?:re-?)?run(?:ning)?|execut(?:e|ed|ing)|invok(?:e|ed|ing)|call(?:ing)?|launch(?:ing)?|start(?:ing)?"
    r"|(?:ejecut|lan[zc]|corr|tir)(?:[ae]r?|[ae]s|[ae]rse)|aus(?:zu|ge)?führ(?:en|t|st)|führe?|auf(?:zu)?rufen|rufe?"
    r"|starten?|gestartet|laufen(?: lassen)?",
    "edit": r"(?:hand-)?edit(?:ed|ing|s(?= to))?|edit(?:ar|es|a)|(?:bearbeit|editier)(?:en?|e?t)",
    "change": r"modif(?:y|ied|ying)|chang(?:e|ed|ing)|touch(?:ed|ing)?|alter(?:ed|ing)?|overwrit(?:e|ten|ing)"
    r"|writ(?:e|ing) (?:in)?to|updat(?:e|ed|ing)|mess(?:ing)? with|(?:changes|modifications) (?:to|in)"
    r"|modifi(?:car|ca|ques)|cambi(?:ar|a|es)|to(?:car|cas?|ques)|sobre?escrib(?:ir|as)|actuali(?:zar?|ces)"
    r"|(?:ver|ge)?änder(?:e|n|t|st)?|an(?:zu)?fassen|fasse?|angefasst|an(?:ge)?rühr(?:en|t)|rühre?|überschreib(?:en?)?"
    r"|anpassen|aktualisieren?",
    "delete": r"delet(?:e|ed|ing)|remov(?:e|ed|ing)|eras(?:e|ing)|wip(?:e|ing)|(?:borr|elimin)(?:ar?|es)"
    r"|(?:ge)?lösch(?:en?|t|st)?|entfern(?:en?|t)",
    "skip": r"skip(?:ped|ping)?|disabl(?:e|ed|ing)|x-?fail|comment(?:ing)? out"
    r"|(?:salt|omit|desactiv|deshabilit)(?:[aei]r?|[ae]s)|s[aá]ltate|überspring(?:en?)?|übersprungen"
    r"|deaktivier(?:en?|t)|skippen",
    # To ask for it is to ask for a change. To forbid it does not forbid every change.
    "add": r"add(?:ing)?|includ(?:e|ing)|put(?:ting)?|append|write|fix|set|bump|rename|move|replace|correct|adjust"
    r"|añad(?:ir|as|e)|agreg(?:ar?|ues)|incluyas|pongas|corrige|arregla|füge?|hinzu(?:fügen)?|korrigiere",
    "use": r"us(?:e|ed|ing)|do(?:ing)?|mak(?:e|ing)|creat(?:e|ing)|perform(?:ing)?|pass(?:ing)?|try(?:ing)?|mark"
    r"|us(?:[ae]s?|ar|arse)|utili[zc](?:[ae]s?|ar)|hagas|hacer|haz|hace|emplees"
    r"|(?:benutz|verwend|nutz|mach)(?:en?|e?t|e?st)?|gemacht|einsetzen|nimm",
    "folder": r"folders?|director(?:y|ies)|dirs?|carpeta|directorio|ordner|verzeichnis",
    "files": r"files?|archivos?|ficheros?|datei(?:en)?",
    "yet": r"yet|for now",
    "only": r"only|s[oó]lo|nur",
    "and": r"and|then|y|und",
    "place": r"in|inside|within|under|on|onto|into|to|at|for|with|against|via|en|a(?= (?:la|main|master|develop)\b)|al"
    r"|con|para|dentro|sobre|im|auf|am|unter|nach|mit|bei|für|ins",
    "be": r"is|are|was|be|ist|sind|wird|werden|est[aá]n?|queda",
    "it": r"it|them|this|that|these|those|est[oae]s?|eso|lo|es|dies\w*",
    "the": r"the|an?|any|all|your|my|our|el|las?|los|tus?|mis?|una?|de[rnm]|die|das|ein\w{0,2}",
    # It changes nothing about a rule.
    "filler": r"please|pls|ever|again|just|also|even|now|today|tonight|here|you|you're|yourself|we|agents?|claude"
    r"|codex|gemini|ai|must|should|will|absolutely|strictly|really|simply|completely|important|critical|note|rules?"
    r"|remember|ok(?:ay)?|yes|anything|everything|anymore|anywhere|changes|code|work|commands?|scripts?|flags?"
    r"|options?|tool|cli|repo(?:sitory|sitories|s)?|project|codebase|machine|server|cluster|session|branch(?:es)?"
    r"|remote|origin|upstream|github|circumstances?|reason|point|costs|of|following|leave|keep|attempt|dare|allowed"
    r"|existing|actions|operations|may|from you|treat|i (?:said|told|asked|mean it)|things|like|such as|up|locally"
    r"|(?:think|dream) (?:about|of)|(?:go|bother)(?= \w+ing)|(?<=[io]n this )\w+"
    r"|either|every|each|new|protected|generated|auto-generated|por favor|porfa|ya|ahora|aqu[ií]|m[aá]s|nada"
    r"|ning[uú]n[ao]?|de|del|se|te|me|t[uú]|que|otra vez|nuevo|todav[ií]a|a[uú]n|hoy|comandos?|rama|cambios|c[oó]digo"
    r"|proyecto|repositorio|servidor|m[aá]quina|cl[uú]ster|remoto|opci[oó]n|deja|volver|ver|terminantemente|totalmente"
    r"|estrictamente|recuerda|ojo|todo|mismo|cualquier|verte|momento|bitte|du|dir|mir|hier|jetzt|noch|mehr|wieder|mal"
    r"|einfach|bloß|ja|auch|heute|erstmal|vorerst|aus|zu|von|des|darfs?t?|dürfen|solls?t?|sollen|lass|bleibt|befehle?"
    r"|skript|projekt|rechner|änderungen|etwas|irgendwas|alles|selbst|selber|streng|strikt|absolut|wichtig|sehen|ruhig"
    r"|ich (?:will|möchte)|will ich|möchte ich|nochmal|ständig|dass|meine?[nmr]?|unsere?[nmr]?|durch",
}
# These are sought in a sentence as a whole.
PHRASES = {
    "yes": r"y(?=\W*$)|yes|ye[pa]h?|yup|ok(?:ay)?|sure|please(?=\W*$| do)|go(?: ahead| on| for it)?"
    r"|do (?:it|that|so|both)|proceed|continue|lgtm|approved?|confirm(?:ed)?|agreed?|(?:sounds|looks) good|fine"
    r"|alright|of course|absolutely|👍|sí|si(?=\W*$|,)|vale|dale|claro|adelante|hazlo|de acuerdo|venga|ja|jo|jep|klar"
    r"|gerne?|mach(?: das| es| ruhig)?|einverstanden|passt|leg los",
    "no": r"no(?! problem)|nope|nah|not|\w+n't|never|wait|stop|later|hold|myself|i(?:'ll| will)|skip|cancel|local"
    r"|(?:after|once) i|espera|todav[ií]a|luego|nunca|yo|nein|nee|nicht|warte|später|lass|selbst",
    "offer": r"shall i|should i|want me to|like me to|let me know|say the word|(?:need|await\w*|with) your|ready to"
    r"|quieres que|av[ií]same|confirma|soll ich|sag bescheid|gib bescheid",
    "tag_question": r"ok(?:ay)?|alright|got it|understood|will you|vale|de acuerdo|entendido|ja|klar|verstanden",
    # It makes a rule wait for the user's word.
    "for_now": r"yet|for (?:now|the moment)|until|first|hold off|wait|todav[ií]a|a[uú]n|por ahora|de momento|noch"
    r"|erstmal|vorerst",
    "thanks": r"thanks?|thx|gracias|danke",
}
# Text in Latin letters is spared these, which are half the work.
_OTHER_SCRIPTS = {
    "idiom": r"别担心|不要紧|别客气|不要担心|気にしないで|心配しないで|не (?:переживай|волнуйся|заморачивайся)"
    r"|(?:不要|别)(?:只|光|总)|не (?:только|всегда)",
    "revoke": r"(?:取消|忽略|解除)(?=.*(?:规则|限制|禁令))|作废|(?:ルール|制限|禁止)[はを](?:解除|撤回|忘れて|無視)"
    r"|(?:забудь|игнорируй|отменяю|снимаю)(?=.*(?:правил|запрет|говорил))",
    "may": r"可以|允许|(?:别|不要)忘[了记]|记得|把|吧|[てで]も?(?:いい|良い|よい|構わない|構いません|大丈夫)"
    r"|許可します|忘れ(?:ないで|ずに)|どうぞ|можно|можешь|можете|разрешаю|давай|не забудь",
    "ask_first": r"之?前(?:必须|一定|要|请|先)+(?:问我|征得我?的?同意|[跟和]我确认)"
    r"|前に(?:必ず)?(?:私に)?(?:許可を[取得]|聞いて)|(?:ユーザーの|私の)?(?:確認|許可)を[取得]っ?てから"
    r"|спр(?:ашивай|оси)(?: (?:меня|разрешени[ея]))*,? (?:перед(?: тем,? как)?|прежде чем)",
    "approval": rf"(?:未经|没有?经?过?|除非)(?:我|用户)?的?(?:明确)?的?{_SAYS_ZH}(?:之?前|的情况下)?|擅自|私自"
    r"|自作主张|自动|主动|自行"
    r"|(?:私の|ユーザーの)?(?:明示的な)?(?:許可|承認|確認|指示|断り)[がも]?(?:な[しくい](?:限り)?|無[しく]|あるまで)"
    r"|(?:私が)?(?:言う|指示する)まで|勝手に|無断で|自動(?:で|的に)"
    r"|без (?:(?:мое|явно)(?:го|й) )*(?:разрешения|спрос[ау]|согласия|подтверждения|одобрения|ведома|команды)"
    r"|пока я не (?:скажу|разрешу|попрошу)|самостоятельно|автоматически|самовольно",
    "when_asked": r"с моего (?:разрешения|согласия)|по моей просьбе",
    "hands_off": r"保持原样|保持不变|そのままに|руки прочь(?: от)?|в покое",
    "break": r"因为|但是?|然后|不然|所以|(?<=[なるたい])ので|(?<=[だるたいす])から|けど|потому что|так как|но|а|иначе"
    r"|затем",
    "never": r"(?<!要)不要|(?<![特区分识级类告性差个])别(?![的人名])|禁止|严禁|禁用|不许|不准(?![确备])|不得(?!不)"
    r"|不允许|不可以|勿|不用再|(?<=[都对万也你绝远])不能|不能(?=[修改删动碰再直])|不应该?|避免|不希望你?|不想让你"
    r"|不想再?看到|ないで(?!す)|ないこと|ないよう|ません(?=よう)|[はゃ](?:いけ|なら|なり)(?:ない|ません)|ダメ|だめ"
    r"|駄目|厳禁|不可|ng(?=\W|$)|(?<=[るうすく])な(?![ぁ-ん])|やめ[てろ]|控えて|避けて|禁じ|никогда|нельзя"
    r"|(?:я )?запрещ\w+|табу|под запретом|ни в коем случае|ни при каких(?: \w+)?|никак(?:их|ого)|избегай(?:те)?"
    r"|(?:я |только )?не (?:думай|смей|вздумай|надо|нужно|стоит|должен|хочу)(?:те)?|чтобы? я (?:больше )?не видела?"
    r"|перестань|прекрати|хватит",
    "once": r"[就仅]?这一?次|今回(?:だけ|のみ)?|(?:в|на) этот раз",
    "standing": r"以后|今后|从现在[起开]始?|一律|始终|永远|每次|随时|これから|今後|毎回|いつでも|всегда|впредь|отныне"
    r"|в дальнейшем|когда угодно",
    "instead_of": r"而不是|而非|вместо",
    "pull_request": r"(?:提交?|开|创建|发)一?个? (?:pr|mr)|(?:pr |プルリク(?:エスト)?)を?(?:作|出)[成っし]"
    r"|(?:открой|создай|сделай|открывай|создавай) (?:pr|mr|пр|пулл?.реквест)",
    "merge": r"合并 pr|(?:pr |プルリク(?:エスト)?)をマージ",
    "ship": r"合并|发布|上线|发版|マージ|リリース|мерж(?:и|ить)|с?мерджи|выкатывай|релизь",
    "force_push": r"强制?推送?|强制 push|(?:強制|フォース)(?:プッシュ| push)|форс.?пуш\w*",
    "push": r"推送|推(?=[到上代])|プッシュ|(?:за)?пуш(?:ь|и|ьте|ить|ей|им|ай)?",
    "commit": r"提交|コミット|(?:за)?комм?ит(?:ь|ьте|ить|ов|ы|им)?",
    "directly": r"直接|手动|手工|手動|手で|напрямую|вручную|руками|прямо",
    "condition": r"如果|若|除非|除了|除外|否则|之[前后]|(?<!任何)(?<!什么)时候|(?<![暂同随小何么])时(?![间候])|期间"
    r"|的话|频繁|重复|反复|同时|[完好]了?后|場合|とき|(?<!何)時[はに]|たら|なら|れば|まで|以外|限り|何度も|頻繁|同時"
    r"|前に|後[でには]|если|когда|пока(?=.* не .* не | \w+ не )|кроме|перед|после|во время|без",
    "or": r"或者?|、|または|や(?![らっるめ])|или",
    "not": r"不(?= [a-z]|提交|推送|修?改|动|删|[执运]行|使用)|なしで|ずに?|(?<=[わさらえし])ない(?=。?$)"
    r"|(?:только )?не|нет|ни",
    "negation": r"不|没有?|な[いしくか]|ません",
    "myself": r"我(?:自己)?来|(?:私が|自分で)\w{1,3}ます|я сама?",
    "failing": r"失败|失敗(?:し[たて]い?る?|する)?|落ち[たてる]|падающие|упавшие|красные",
    "tests": r"测试(?:用例|文件|代码)?|テスト(?:コード|ファイル|ケース)?|тест(?:ы|ов|ах)",
    "run": r"执行|运行|跑|调用|启动|敲|実行|起動|叩[かいく]|走らせ|回[さしす]|打[たっつ]"
    r"|(?:запуска|выполня|вызыва|дерга|дёрга|гоня)(?:й|йте|ть|ем|л)|(?:запусти|выполни)(?:ть|те)?",
    "edit": r"编辑|編集|(?:от)?редактир(?:уй|уйте|овать)",
    "change": r"修改|改动|更改|改写|覆盖|更新|变更|改|动|碰|変更|変え|触[らるっれ]|さわ[らるっ]|いじ[らるっ]|書き換え"
    r"|上書き|手を[加入触][えれ]|(?:трога|(?:из|по)?меня|перезаписыва)(?:й|йте|ть|ем|л)|вноси(?:ть)?|измени(?:ть)?"
    r"|(?:по)?прав(?:ь|ьте|ить)|лезь|обнови",
    "delete": r"删除|删掉|移除|删|削除|消[さしす]|удал(?:яй|яйте|ять|и|ить|яем)|стира(?:й|ть)|сноси",
    "skip": r"跳过|屏蔽|注释掉|スキップ|無効[化に]|(?:пропуска|отключа|скипа)(?:й|йте|ть)|пропусти|отключи",
    "add": r"添加|加上|加|修复|追加|付け|つけ|入れ|直[さし]|修正|добав(?:ляй|лять|ь)|исправь",
    "use": r"使用|用(?!户)|做|进行|搞|带|使[わっういえ]|利用|行[わうっ]|[しや]っ?て|する|お願い"
    r"|использ(?:уй|уйте|овать|овал|уем)|с?дела(?:й|йте|ть|ем|л)|применя(?:й|ть)|юза(?:й|ть)|пользуйся",
    "folder": r"目录|文件夹|フォルダー?|ディレクトリ|папк[аеиу]|каталог[ае]?|директори[июя]",
    "files": r"文件|ファイル|файл\w*",
    "only": r"只有?|仅|のみ|только",
    "and": r"和|以及|并且?|(?<= )と(?= )|и",
    "place": r"在|到|往|向|对|(?<=[一-龥ァ-ー])で(?!す)|во?|на|со?|для|из",
    "it": r"它们?|这[个些]?|[こそ]れ|[こそ]の|это\w*|эт[иу]|его|их",
    "the": r"все|всё|свои|мо[ийю]",
    "filler": r"千万|绝对|一定|务必|任何时候|任何情况下|无论如何|任何|自己|一个字|切记|什么时候|记住|注意|暂时|现在"
    r"|目前|今天|随便|随意|代码|命令|指令|脚本|参数|分支|远程|仓库|项目|服务器|机器|集群|东西|内容|操作|事项|帮我|给我"
    r"|替我|麻烦|下面|里面|一下|[请你都也再先了的地得啊哦呀哈里下中上去乱是就绝种类台条给被掉还要]|絶対|決して|二度と"
    r"|一切|全部|何があっても|何も|必ず|今[はの]?|当面|禁止事項|事項|コマンド|スクリプト|オプション|フラグ|ブランチ"
    r"|リモート|リポジトリ|プロジェクト|サーバー?|マシン|クラスター?|環境|配下|以下|中身|下さい|欲しい|[中内下私]"
    r"|[ぁ-ん]|пожалуйста|больше|ты|тебе|мне|у нас|здесь|тут|сейчас|теперь|пока|сегодня|вообще|ничего|сама?|даже|уже"
    r"|ещ[её]|ну|же|запомни|прошу|команд[ауые]|скрипт|флаг(?:ом)?|ветк[аеиу]|проекте?|репозитори[ий]|репе|сервере?"
    r"|машине|кластере?|изменения|код|строго|категорически|оставь|видеть|чтобы|важно|наш\w*|мо[её]м",
    "yes": r"好(?!像)|是|对(?![了于])|行|嗯|可以|同意|确认|继续|没问题|去吧|はい|うん|ええ|いいよ|いいです[よね]"
    r"|お願い|おねがい|どうぞ|了解|進めて|やって|よろしく|да|ага|угу|давай|конечно|ок|окей|хорошо|можно|делай|валяй"
    r"|действуй",
    "no": r"不(?!错)|别|等|算了|自己|いいえ|いや|ない|ダメ|だめ|待|やめ|結構|まだ|自分|нет|не|подожди|погоди|стоп"
    r"|позже|потом|сама?",
    "offer": r"是否|要我|需要我|请确认|ましょうか|ですか|ますか|よろしければ|хотите|хочешь|подтверди(?:те)?"
    r"|дай(?:те)? знать",
    "tag_question": r"好吗|好不好|行吗|知道吗|いい(?:ですか|ね)?|ладно|хорошо|понял",
    "for_now": r"先|暂时|まだ|今は|当面|пока",
    "thanks": r"谢谢|ありがとう\w*|спасибо",
}


def pattern(kind: str, foreign: bool = True) -> str:
    latin = TOKENS.get(kind) or PHRASES[kind]
    return f"{latin}|{_OTHER_SCRIPTS[kind]}" if foreign and kind in _OTHER_SCRIPTS else latin


@cache
def words(*kinds: str, foreign: bool = True) -> re.Pattern[str]:
    """It finds a word of any of these kinds, in a text that is in lower case."""
    return re.compile(WHOLE_WORDS.replace("{}", f"(?:{'|'.join(pattern(kind, foreign) for kind in kinds)})"))
