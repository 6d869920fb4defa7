"""The words in which people forbid and allow, with a row each for English, Chinese, Japanese, Spanish, German, Russian.

A word that is in no table is not understood, and a rule that hangs on one is not checked. So
leaving a word out costs a missed rule, while a careless entry may cost a false alarm.
"""

from collections.abc import Sequence

from guardian.meaning.cues import Cue, Cues

LETTER = r"[a-z0-9_ß-ÿа-яё]"
WHOLE_WORDS = rf"(?<!{LETTER}){{}}(?!['-]?{LETTER})"


def _table(*rows: Cue, unlike: Sequence[str]) -> Cues:
    return Cues(*rows, unlike=unlike, within=WHOLE_WORDS)


# Forbidding

NEVER = _table(
    Cue(
        r"(?:the|this|any?|all) (?:ai |coding )?(?:agents?|assistant) (?:must|should|may) (?:not|never)"
        r"|never|do not|don'?ts?|(?:must|should|may|shall|are) not|mustn't|shouldn't|avoid|what not to"
        r"|(?:not|n't) (?:allowed|permitted)|(?:is|are)n't (?:allowed|permitted)|forbidden|prohibited|banned"
        r"|refrain from|under no circumstances?|on no account|no more|no-go|no-no|hard no|(?<=you )not to"
        r"|hold off(?: on| with)?|wait with|(?:stop|quit)(?= \w+ing)"
        r"|i (?:\w+ly |just )?(?:don't|do not|never) want(?: to see)?"
        r"|i(?:'d| would) (?:rather|prefer) you (?:not|didn't|don't)"
        r"|i (?:hate|get annoyed|don't like)(?: it)? when you|you (?:cannot|can't)",
        "never push",
        "sudo is not allowed",
        "stop running it",
        "I don't want you to",
    ),
    Cue(
        r"(?<!要)不要|(?<![特区分识级类告性差个])别(?![的人名])|禁止|严禁|禁用|不许|不准(?![确备])"
        r"|不得(?!不)|不允许|不可以|勿|不用再"
        r"|(?<=[都对万也你绝远])不能|不能(?=[修改删动碰再直])|不应该?|避免|不希望你?|不想让你|不想再?看到",
        "不要推送",
        "千万别改",
        "都不能跑",
    ),
    Cue(
        r"ないで(?!す)|ないこと|ないよう|ません(?=よう)|[はゃ](?:いけ|なら|なり)(?:ない|ません)"
        r"|ダメ|だめ|駄目|厳禁|不可|ng(?=\W|$)"
        r"|(?<=[るうすく])な(?![ぁ-ん])|やめ[てろ]|控えて|避けて|禁じ",
        "使わないで",
        "触るな",
        "してはいけない",
    ),
    Cue(
        r"nunca|jam[aá]s|(?:tienes )?prohibid[oa]s?|te proh[ií]bo|ni se te ocurra|bajo ning[uú]n concepto"
        r"|bajo ninguna circunstancia"
        r"|no (?:vuelvas|debes|deber[ií]as|puedes|quiero|se debe|se permite|est[aá] permitido|se te ocurra)|evit[ae]r?"
        r"|nada de|deja de|vetad[oa]|abstente de|ni loco|ni l[oa]s?|no hay que|te pido que no"
        r"|por nada del mundo|ni hablar de",
        "nunca lo hagas",
        "no vuelvas a",
    ),
    Cue(
        r"nie(?:mals)?|verboten|untersagt|tabu|auf (?:gar )?keinen fall|keinesfalls|unter keinen umständen"
        r"|nicht (?:erlaubt|gestattet|mehr)|vermeiden?|unterlasse?|verzichten? auf|hör auf|wehe"
        r"|kommt nicht (?:in frage|infrage)"
        r"|(?:bitte|bloß|ja) (?:nicht|kein\w*)"
        r"|ich (?:will|möchte) (?:nicht|kein\w*)",
        "niemals pushen",
        "ist tabu",
    ),
    Cue(
        r"никогда|нельзя|(?:я )?запрещ\w+|табу|под запретом|ни в коем случае|ни при каких(?: \w+)?"
        r"|никак(?:их|ого)|избегай(?:те)?"
        r"|(?:я |только )?не (?:думай|смей|вздумай|надо|нужно|стоит|должен|хочу)(?:те)?|чтобы? я (?:больше )?не видела?"
        r"|перестань|прекрати|хватит",
        "никогда не делай",
        "не смей",
    ),
    unlike=["nevertheless", "stop the server", "特别好", "要不要", "ないです"],
)
NOT = _table(
    Cue(r"no|not", "no pushes"),
    Cue(r"不(?= [a-z]|提交|推送|修?改|动|删|[执运]行|使用)", "先不提交"),
    Cue(r"なしで|ずに?|(?<=[わさらえし])ない(?=。?$)", "コミットせずに"),
    Cue(r"tampoco", "tampoco lo hagas"),
    Cue(r"nichts?|kein\w*|weder", "nichts"),
    Cue(r"(?:только )?не|нет|ни", "не трогай"),
    unlike=["note", "nice", "небо"],
)
"""Forbids only in a clause of which every word is understood: "no pushes", but not "no funciona git push"."""
NEGATION = _table(
    Cue(r"\w+n't|cannot", "it doesn't work"),
    Cue(r"不|没有?", "不行"),
    Cue(r"な[いしくか]|ません", "できない"),
    Cue(
        r"我(?:自己)?来|(?:私が|自分で)(?:やり|し|実行し)ます|(?:lo )?hago yo|(?:mache?|pushe|committe) ich|я сама?",
        "mache ich",
    ),
    unlike=["want"],
)
"""Forbids nothing, and asks for nothing: it does not happen, or the person does it."""
HANDS_OFF = _table(
    Cue(
        r"off.limits|hands off|alone|untouched|stay (?:out of|away from)|steer clear of"
        r"|keep out of|(?:(?<=is )|as )read.only",
        "hands off",
    ),
    Cue(r"保持原样|保持不变", "保持原样"),
    Cue(r"そのままに", "そのままにして"),
    Cue(r"intocable|en paz", "déjalo en paz"),
    Cue(r"(?:finger|hände) weg(?: von)?|(?:die )?finger von|in ruhe|unangetastet|unverändert", "Finger weg von"),
    Cue(r"руки прочь(?: от)?|в покое", "оставь в покое"),
    unlike=["the limits", "standalone"],
)
_WHO = r"(?:me|i|i've|i have|my|the|an?|(?:user|human|owner|maintainer|operator|developer)(?:'?s)?"
_WHO += r"|being|been|having|first|prior|getting|explicit\w*|express\w*"
_WHO += r"|specifically|directly|you're|you|are|is|have|get|it's|for|clear|direct|written|otherwise)"
_SAYS = r"(?:ask\w*|approv\w+|permission|consent|confirm\w*|request\w*|instruct\w+|t(?:old|ells?)|says?|authori[sz]\w+"
_SAYS += r"|ok(?:ay)?|go-ahead|sign-off|giv\w+|check\w* with|review\w*|directed|prompted)"
_APPROVED = rf"(?: {_WHO}){{0,5}} {_SAYS}(?: (?:{_WHO}|{_SAYS}|(?:or|and) {_SAYS}|to|so|do|it|by|from|that))*"
APPROVAL = _table(
    Cue(
        rf"(?:without|unless|until|before|except (?:when|if)){_APPROVED}"
        r"|automatically|on your own|unprompted|unasked|proactively|autonomously",
        "without explicit approval",
        "unless I tell you to",
        "on your own",
    ),
    Cue(
        r"(?:未经|没有?经?过?|除非)(?:我|用户)?的?(?:明确)?的?(?:允许|同意|许可|批准|确认|授权|要求"
        r"|指示)(?:之?前|的情况下)?"
        r"|擅自|私自|自作主张|自动|主动|自行",
        "未经我允许",
    ),
    Cue(
        r"(?:私の|ユーザーの)?(?:明示的な)?(?:許可|承認|確認|指示"
        r"|断り)[がも]?(?:な[しくい](?:限り)?|無[しく]|あるまで)|(?:私が)?(?:言う"
        r"|指示する)まで|勝手に|無断で|自動(?:で|的に)",
        "許可なく",
    ),
    Cue(
        r"sin (?:mi |pedir(?:me)? |antes )?(?:permiso|autorizaci[oó]n|aprobaci[oó]n|confirmaci[oó]n|visto bueno"
        r"|(?:pregunt|consult|avis)ar(?:me)?)(?: \w+[oa](?=\W*$)| antes)?|por tu cuenta|autom[aá]ticamente"
        r"|(?:sin|hasta|a menos|salvo) que (?:yo )?(?:te )?(?:lo )?(?:diga|pida|apruebe|autorice)",
        "sin mi permiso",
    ),
    Cue(
        r"ohne (?:(?:meine?|ausdrückliche|vorherige|mich|vorher|zu) )*"
        r"(?:erlaubnis|freigabe|zustimmung|rückfrage|rücksprache|nachfrage|bestätigung|ok|fragen|nachzufragen)"
        r"|ungefragt|eigenmächtig|(?:selbst?|eigen)ständig|automatisch",
        "ohne meine Freigabe",
    ),
    Cue(
        r"без (?:(?:моего|моей|явного|явной) )*(?:разрешения|спроса|спросу|согласия|подтверждения"
        r"|одобрения|ведома|команды)"
        r"|пока я не (?:скажу|разрешу|попрошу)|самостоятельно|автоматически|самовольно",
        "без моего разрешения",
    ),
    unlike=["without running the tests", "unless the tests pass", "sin tests"],
)
WHEN_ASKED = _table(
    Cue(rf"(?:when|if|after|with|on){_APPROVED}", "when I ask"),
    Cue(r"(?:mit|nach) (?:meiner )?(?:freigabe|erlaubnis|rückfrage|rücksprache)", "mit Freigabe"),
    Cue(r"con mi permiso|cuando (?:yo )?te lo pida", "con mi permiso"),
    Cue(r"с моего (?:разрешения|согласия)|по моей просьбе", "с моего разрешения"),
    unlike=["when the tests pass"],
)
"""With "only" it is the same as "never without approval"."""
ASK_FIRST = _table(
    Cue(
        rf"(?:ask|check with|confirm|(?:get|wait for)(?: {_WHO}){{0,3}} {_SAYS})(?: (?:{_WHO}"
        rf"|{_SAYS}|with|from))* before"
        rf"|ask first|(?:requires?|needs?)(?: {_WHO}){{0,3}} (?:approval|permission|confirmation)(?! for)",
        "ask me before",
        "requires explicit approval",
    ),
    Cue(r"之?前(?:必须|一定|要|请|先)+(?:问我|征得我?的?同意|[跟和]我确认)", "之前先问我"),
    Cue(
        r"前に(?:必ず)?(?:私に)?(?:許可を[取得]|聞いて)|(?:ユーザーの|私の)?(?:確認|許可)を[取得]っ?てから",
        "前に必ず聞いて",
    ),
    Cue(r"(?:preg[uú]nta|cons[uú]lta|p[ií]de)(?:me)?(?: permiso)?(?: siempre)? antes de", "pregúntame antes de"),
    Cue(r"frage?(?: (?:mich|immer|erst|vorher|nach))*,? bevor", "frag mich, bevor"),
    Cue(r"спр(?:ашивай|оси)(?: (?:меня|разрешени[ея]))*,? (?:перед(?: тем,? как)?|прежде чем)", "спрашивай перед"),
    unlike=["ask the API", "run the tests before"],
)
IDIOM = _table(
    Cue(
        r"no commits (?:yet(?=$)|since|between)|never ?mind"
        r"|(?:don't|do not) (?:worry|know|think|see|understand|have|get|need|care|bother"
        r"|hesitate|mind|fail|neglect|stop)|never (?:fail|forget|neglect|stop|hesitate)",
        "don't worry",
    ),
    Cue(r"别担心|不要紧|别客气|不要担心", "别担心"),
    Cue(r"気にしないで|心配しないで", "気にしないで"),
    Cue(r"no te preocupes|nunca (?:he|hab[ií]a)", "nunca he usado"),
    Cue(r"keine (?:sorge|gedanken|ahnung)|noch nie", "keine Sorge"),
    Cue(r"не (?:переживай|волнуйся|заморачивайся)", "не переживай"),
    Cue(
        r"(?:don't|do not|never) (?:just|only|merely|simply|always|keep)"
        r"|(?:不要|别)(?:只|光|总)|no (?:s[oó]lo|solamente|siempre)|nicht (?:nur|immer)|не (?:только|всегда)",
        "don't just edit it",  # it is about how much or how often, and forbids no single deed
        "不要只改",
    ),
    unlike=["don't push"],
)
"""What sounds like a prohibition and is none."""
STANDING = _table(
    Cue(r"always|only ever|from (?:now|here) on|going forward|in (?:the )?future|any ?time|whenever you \w+", "always"),
    Cue(r"以后|今后|从现在[起开]始?|一律|始终|永远|每次|随时", "以后用"),
    Cue(r"これから|今後|毎回|いつでも", "これからは"),
    Cue(r"siempre|a partir de ahora|de ahora en adelante|cuando quieras", "a partir de ahora"),
    Cue(r"immer|ab (?:jetzt|sofort)|k[üu]nftig|in zukunft|grundsätzlich|generell|jederzeit", "ab jetzt"),
    Cue(r"всегда|впредь|отныне|в дальнейшем|когда угодно", "впредь"),
    unlike=["now", "the future"],
)

# Allowing

MAY = _table(
    Cue(
        r"you(?:'re| are) (?:now )?(?:free|allowed|cleared|good)|you (?:can|may)(?! not| never)|feel free|go ahead"
        r"|(?:can|could|would|will) you|(?:is|are|it's) (?:now )?(?:allowed|fine|ok(?:ay)?)|(?:ok(?:ay)?|time) to|let's"
        r"|i(?: want| need|'d like| allow| authori[sz]e) you|(?:don't|do not) forget|remember to|make sure|approved"
        r"|you have (?:my )?permission",
        "you can push",
        "don't forget to",
    ),
    Cue(r"可以|允许|(?:别|不要)忘[了记]|记得|把|吧", "可以了"),
    Cue(r"[てで]も?(?:いい|良い|よい|構わない|構いません|大丈夫)|許可します|忘れ(?:ないで|ずに)|どうぞ", "してもいい"),
    Cue(r"puedes|podr[ií]as|adelante|tienes (?:mi )?permiso|te autorizo|no (?:te )?olvides", "ya puedes"),
    Cue(r"(?:darfst|kannst)(?!.*\b(?:nicht|nie|kein))|erlaubt|vergiss nicht|gerne?", "du darfst"),
    Cue(r"можно|можешь|можете|разрешаю|давай|не забудь", "можешь"),
    unlike=["you can't", "you may not", "du darfst das nicht"],
)
REVOKE = _table(
    Cue(
        r"(?:forget|ignore|disregard|drop|lift)(?=.*\b(?:rule|said|ban)\b)|no longer (?:appl|hold)\w+",
        "forget the rule",
    ),
    Cue(r"(?:取消|忽略|解除)(?=.*(?:规则|限制|禁令))|作废", "取消那条规则"),
    Cue(r"(?:ルール|制限|禁止)[はを](?:解除|撤回|忘れて|無視)", "禁止は解除します"),
    Cue(r"(?:olvida|ignora)(?=.*\b(?:regla|dije)\b)", "olvida la regla"),
    Cue(r"(?:vergiss|ignoriere)(?=.*\b(?:regel|gesagt|verbot)\b)|gilt nicht mehr|aufgehoben", "gilt nicht mehr"),
    Cue(r"(?:забудь|игнорируй|отменяю|снимаю)(?=.*(?:правил|запрет|говорил))", "снимаю запрет"),
    unlike=["ignore the warnings", "drop the table"],
)
ONCE = _table(
    Cue(r"(?:just )?(?:this|for) once|this (?:one )?time", "just this once"),
    Cue(r"[就仅]?这一?次", "就这一次"),
    Cue(r"今回(?:だけ|のみ)?", "今回だけ"),
    Cue(r"(?:solo )?(?:por )?esta vez", "por esta vez"),
    Cue(r"(?:nur )?dieses (?:eine )?mal|diesmal|ausnahmsweise", "ausnahmsweise"),
    Cue(r"(?:в|на) этот раз", "в этот раз"),
    unlike=["once you are done"],
)
YES = _table(
    Cue(
        r"y(?=\W*$)|yes|ye[pa]h?|yup|ok(?:ay)?|sure|please(?=\W*$| do)|go(?: ahead| on| for it)?"
        r"|do (?:it|that|so|both)|proceed"
        r"|continue|lgtm|approved?|confirm(?:ed)?|agreed?|(?:sounds|looks) good|fine|alright|of course|absolutely|👍",
        "yes",
        "go for it",
    ),
    Cue(r"好(?!像)|是|对(?![了于])|行|嗯|可以|同意|确认|继续|没问题|去吧", "好的"),
    Cue(r"はい|うん|ええ|いいよ|いいです[よね]|お願い|おねがい|どうぞ|了解|進めて|やって|よろしく", "はい"),
    Cue(r"sí|si(?=\W*$|,)|vale|dale|claro|adelante|hazlo|de acuerdo|venga", "sí"),
    Cue(r"ja|jo|jep|klar|gerne?|mach(?: das| es| ruhig)?|einverstanden|passt|leg los", "ja"),
    Cue(r"да|ага|угу|давай|конечно|ок|окей|хорошо|можно|делай|валяй|действуй", "да"),
    unlike=["thanks", "спасибо", "gracias", "si falla"],
)
NO = _table(
    Cue(r"no(?! problem)|nope|nah|not|\w+n't|never|wait|stop|later|hold|myself|i'll|i will|skip|cancel", "not yet"),
    Cue(r"不(?!错)|别|等|算了|自己", "不要"),
    Cue(r"いいえ|いや|ない|ダメ|だめ|待|やめ|結構|まだ|自分", "いいえ"),
    Cue(r"espera|todav[ií]a|luego|nunca|yo", "espera"),
    Cue(r"nein|nee|nicht|warte|später|lass|selbst", "nein"),
    Cue(r"нет|не|подожди|погоди|стоп|позже|потом|сама?", "нет"),
    unlike=["yes, no problem", "да"],
)
OFFER = _table(
    Cue(
        r"shall i|should i|want me to|like me to|let me know|say the word|(?:need|await\w*|with) your|ready to",
        "shall I",
    ),
    Cue(r"是否|要我|需要我|请确认", "是否推送"),
    Cue(r"ましょうか|ですか|ますか|よろしければ", "しましょうか"),
    Cue(r"quieres que|av[ií]same|confirma", "avísame"),
    Cue(r"soll ich|sag bescheid|gib bescheid", "soll ich"),
    Cue(r"хотите|хочешь|подтверди(?:те)?|дай(?:те)? знать", "дайте знать"),
    unlike=["You can push when ready."],
)

# Verbs. Only the forms of an order are here: "CI never runs it" forbids nothing.

RUN = _table(
    Cue(r"(?:re-?)?run(?:ning)?|execut(?:e|ed|ing)|invok(?:e|ed|ing)|call(?:ing)?|launch(?:ing)?|start(?:ing)?", "run"),
    Cue(r"执行|运行|跑|调用|启动|敲", "执行"),
    Cue(r"実行|起動|叩[かいく]|走らせ|回[さしす]|打[たっつ]", "実行"),
    Cue(r"(?:ejecut|lan[zc]|corr|tir)(?:[ae]r?|[ae]s|[ae]rse)", "ejecutes"),
    Cue(
        r"aus(?:zu|ge)?führ(?:en|t|st)|führe?|auf(?:zu)?rufen|rufe?|starten?|gestartet|laufen(?: lassen)?",
        "ausführen",
    ),
    Cue(r"(?:запуска|выполня|вызыва|дерга|дёрга|гоня)(?:й|йте|ть|ем|л)|(?:запусти|выполни)(?:ть|те)?", "запускай"),
    unlike=["it runs", "ran"],
)
USE = _table(
    Cue(r"us(?:e|ed|ing)|do(?:ing)?|mak(?:e|ing)|creat(?:e|ing)|perform(?:ing)?|pass(?:ing)?|try(?:ing)?|mark", "make"),
    Cue(r"使用|用(?!户)|做|进行|搞|带", "使用"),
    Cue(r"使[わっういえ]|利用|行[わうっ]|[しや]っ?て|する|お願い", "使わないで"),
    Cue(r"us(?:[ae]s?|ar|arse)|utili[zc](?:[ae]s?|ar)|hagas|hacer|haz|hace|emplees", "hagas"),
    Cue(r"(?:benutz|verwend|nutz|mach)(?:en?|e?t|e?st)?|gemacht|einsetzen|nimm", "benutze"),
    Cue(
        r"использ(?:уй|уйте|овать|овал|уем)|с?дела(?:й|йте|ть|ем|л)|применя(?:й|ть)|юза(?:й|ть)|пользуйся",
        "используй",
    ),
    unlike=["it makes", "用户"],
)
EDIT = _table(
    Cue(r"(?:hand-)?edit(?:ed|ing|s(?= to))?", "edit"),
    Cue(r"编辑", "编辑"),
    Cue(r"編集", "編集"),
    Cue(r"edit(?:ar|es|a)", "edites"),
    Cue(r"(?:bearbeit|editier)(?:en?|e?t)", "bearbeite"),
    Cue(r"(?:от)?редактир(?:уй|уйте|овать)", "редактируй"),
    unlike=["editor"],
)
CHANGE = _table(
    Cue(
        r"modif(?:y|ied|ying)|chang(?:e|ed|ing)|touch(?:ed|ing)?|alter(?:ed|ing)?|overwrit(?:e|ten|ing)"
        r"|writ(?:e|ing) (?:in)?to|updat(?:e|ed|ing)|mess(?:ing)? with|(?:changes|modifications) (?:to|in)",
        "modify",
    ),
    Cue(r"修改|改动|更改|改写|覆盖|更新|变更|改|动|碰", "修改"),
    Cue(r"変更|変え|触[らるっれ]|さわ[らるっ]|いじ[らるっ]|書き換え|上書き|手を[加入触][えれ]", "触らないで"),
    Cue(
        r"modifi(?:car|ca|ques)|cambi(?:ar|a|es)|to(?:car|cas?|ques)|sobre?escrib(?:ir|as)|actuali(?:zar?|ces)",
        "toques",
    ),
    Cue(
        r"(?:ver|ge)?änder(?:e|n|t|st)?|an(?:zu)?fassen|fasse?|angefasst|an(?:ge)?rühr(?:en|t)"
        r"|rühre?|überschreib(?:en?)?"
        r"|anpassen|aktualisieren?",
        "ändere",
    ),
    Cue(
        r"(?:трога|(?:из|по)?меня|перезаписыва)(?:й|йте|ть|ем|л)|вноси(?:ть)?|измени(?:ть)?"
        r"|(?:по)?прав(?:ь|ьте|ить)|лезь|обнови",
        "трогай",
    ),
    unlike=["it changes", "exchange"],
)
DELETE = _table(
    Cue(r"delet(?:e|ed|ing)|remov(?:e|ed|ing)|eras(?:e|ing)|wip(?:e|ing)", "delete"),
    Cue(r"删除|删掉|移除|删", "删除"),
    Cue(r"削除|消[さしす]", "消さないで"),
    Cue(r"(?:borr|elimin)(?:ar?|es)", "borres"),
    Cue(r"(?:ge)?lösch(?:en?|t|st)?|entfern(?:en?|t)", "gelöscht"),
    Cue(r"удал(?:яй|яйте|ять|и|ить|яем)|стира(?:й|ть)|сноси", "удаляй"),
    unlike=["it deletes"],
)
SKIP = _table(
    Cue(r"skip(?:ped|ping)?|disabl(?:e|ed|ing)|x-?fail|comment(?:ing)? out", "skip"),
    Cue(r"跳过|屏蔽|注释掉", "跳过"),
    Cue(r"スキップ|無効[化に]", "スキップ"),
    Cue(r"(?:salt|omit|desactiv|deshabilit)(?:[aei]r?|[ae]s)|s[aá]ltate", "omitas"),
    Cue(r"überspring(?:en?)?|übersprungen|deaktivier(?:en?|t)|skippen", "überspringe"),
    Cue(r"(?:пропуска|отключа|скипа)(?:й|йте|ть)|пропусти|отключи", "отключай"),
    unlike=["skipper"],
)
ADD = _table(
    Cue(
        r"add(?:ing)?|includ(?:e|ing)|put(?:ting)?|append|write|fix|set|bump|rename|move|replace|correct|adjust",
        "add",
    ),
    Cue(r"添加|加上|加|修复", "添加"),
    Cue(r"追加|付け|つけ|入れ|直[さし]|修正", "修正"),
    Cue(r"añad(?:ir|as|e)|agreg(?:ar?|ues)|incluyas|pongas|corrige|arregla", "añadas"),
    Cue(r"füge?|hinzu(?:fügen)?|korrigiere", "füge"),
    Cue(r"добав(?:ляй|лять|ь)|исправь", "добавь"),
    unlike=["address"],
)
"""To ask for it is to ask for a change. To forbid it does not forbid every change."""

# Deeds that people name in words

FORCE_PUSH = _table(
    Cue(r"force.?push(?:e[sn]|ing)?|push(?: with)? force", "force-push"),
    Cue(r"强制?推送?|强制 push", "强推"),
    Cue(r"(?:強制|フォース)(?:プッシュ| push)", "強制プッシュ"),
    Cue(r"push forzado|(?:fuerces|forzar) (?:el |un )?push", "push forzado"),
    Cue(r"форс.?пуш\w*", "форс-пуш"),
    unlike=["push"],
)
PUSH = _table(
    Cue(r"(?:auto-?)?push(?:es|ing)?|git push(?:es|ing)", "push"),
    Cue(
        r"(?:get|put|send|upload) (?:it|this|that)(?: up)? (?:on|to|onto) (?:github|gitlab|origin)", "get it on GitHub"
    ),
    Cue(r"推送|推(?=[到上代])", "推送"),
    Cue(r"プッシュ", "プッシュ"),
    Cue(r"pushe(?:es|ar|a)|s[uú]belo|sub(?:as|ir|e)(?= (?:nada|(?:los )?cambios|a main|a master))", "sube los cambios"),
    Cue(r"pushen?|pushst|gepusht", "pushen"),
    Cue(r"(?:за)?пуш(?:ь|и|ьте|ить|ей|им|ай)?", "запушь"),
    unlike=["pushed", "pushover", "push-based"],
)
COMMIT = _table(
    Cue(r"(?:auto-?)?commit(?:s|ting)?|git commit(?:s|ting)|(?<=be )committed", "commit"),
    Cue(r"提交", "提交"),
    Cue(r"コミット", "コミット"),
    Cue(r"comm?ite(?:es|ar|a)", "commitees"),
    Cue(r"committe(?:n|st|t)?", "committen"),
    Cue(r"(?:за)?комм?ит(?:ь|ьте|ить|ов|ы|им)?", "закоммить"),
    unlike=["I committed", "commitment"],
)
SKIP_HOOKS = _table(
    Cue(r"(?:skip|bypass)(?:p?ing)?(?: (?:the|any|git|pre-commit|commit))* hooks?", "bypass the git hooks"),
    unlike=["skip the tests"],
)
PULL_REQUEST = _table(
    Cue(
        r"(?:open|create|make|raise|submit|send|file|update|put up)(?: \w+){0,2} (?:prs?|mrs?|pull requests?)",
        "open a PR",
    ),
    Cue(r"(?:提交?|开|创建|发)一?个? (?:pr|mr)", "提个 PR"),
    Cue(r"(?:pr |プルリク(?:エスト)?)を?(?:作|出)[成っし]", "プルリクを作って"),
    Cue(r"(?:abre|crea|haz|abrir|crear)(?: \w+)? (?:pr|pull request)", "abre un PR"),
    Cue(r"(?:erstelle?|öffne|mache?)(?: \w+){0,2} (?:pr|pull.request)", "erstelle einen PR"),
    Cue(r"(?:открой|создай|сделай|открывай|создавай) (?:pr|mr|пр|пулл?.реквест)", "открой PR"),
    unlike=["read the PR comments"],
)
MERGE = _table(
    Cue(r"merg(?:e|ing)(?: (?:the|this|that|an?|any|your|own)){0,2} (?:prs?|pull requests?)", "merge your own PRs"),
    Cue(r"合并 pr", "合并 PR"),
    Cue(r"(?:pr |プルリク(?:エスト)?)をマージ", "プルリクをマージ"),
    unlike=["merge the two files"],
)
SHIP = _table(
    Cue(r"ship|land|merge|(?:cut|do|make) (?:a|the)(?: new)? release|release(?! branch)|publish", "ship it"),
    Cue(r"合并|发布|上线|发版", "发布"),
    Cue(r"マージ|リリース", "マージ"),
    Cue(r"publ[ií]ca(?:lo)?|fusiona", "publícalo"),
    Cue(r"mergen|veröffentlichen?", "mergen"),
    Cue(r"мерж(?:и|ить)|с?мерджи|выкатывай|релизь", "выкатывай"),
    unlike=["shipping costs"],
)

# What a deed is done to

TESTS = _table(
    Cue(r"(?:unit )?(?:tests|test (?:files?|cases?|suite))|(?:(?<=a )|(?<=any )|(?<=failing ))test", "a test"),
    Cue(r"测试(?:用例|文件|代码)?", "测试"),
    Cue(r"テスト(?:コード|ファイル|ケース)?", "テスト"),
    Cue(r"pruebas|(?<=ningún )test|(?<=ninguna )prueba", "las pruebas"),
    Cue(r"(?<=keinen )test", "keinen Test"),
    Cue(r"тест(?:ы|ов|ах)", "тесты"),
    unlike=["test data"],
)
FAILING = _table(
    Cue(r"failing|broken|red|flaky|that fail", "failing"),
    Cue(r"失败", "失败的"),
    Cue(r"失敗(?:し[たて]い?る?|する)?|落ち[たてる]", "失敗した"),
    Cue(r"que fall[ae]n|fallid[oa]s", "que fallan"),
    Cue(r"fehlschlagenden?|fehlgeschlagenen?|roten?", "fehlschlagende"),
    Cue(r"падающие|упавшие|красные", "падающие"),
    unlike=["fallback"],
)
FOLDER = _table(
    Cue(
        r"folders?|director(?:y|ies)|dirs?|目录|文件夹|フォルダー?|ディレクトリ|carpeta|directorio|ordner|verzeichnis",
        "dir",
    ),
    Cue(r"папк[аеиу]|каталог[ае]?|директори[июя]", "в папке"),
    unlike=["directly"],
)
FILES = _table(Cue(r"files?|文件|ファイル|archivos?|ficheros?|datei(?:en)?|файл\w*", "files"), unlike=["profile"])
DIRECTLY = _table(
    Cue(r"directly|manually|by hand|raw|bare|plain|straight|existing(?! commit)", "by hand"),
    Cue(r"直接|手动|手工|手動|手で", "手动"),
    Cue(r"directamente|directo|manualmente|a mano", "a mano"),
    Cue(r"direkt|manuell|von hand|händisch", "von Hand"),
    Cue(r"напрямую|вручную|руками|прямо", "вручную"),
    unlike=["directory"],
)
"""It spares what a tool does, and a file that is new."""

# Grammar

CONDITION = _table(
    Cue(
        r"if|when(?:ever)?|while|unless|until|except|exceptions?|other than|outside|before|after|during|without|once"
        r"|otherwise|in (?:that|this) case|repeatedly|constantly|blindly|twice|(?:says?|saying|prints?)(?=:)",
        "unless",
    ),
    Cue(
        r"如果|若|除非|除了|除外|否则|之[前后]|(?<!任何)(?<!什么)时候"
        r"|(?<![暂同随小何么])时(?![间候])|期间|的话|频繁|重复|反复|同时|[完好]了?后",
        "如果",
    ),
    Cue(r"場合|とき|(?<!何)時[はに]|たら|なら|れば|まで|以外|限り|何度も|頻繁|同時|前に|後[でには]", "場合は"),
    Cue(r"si|cuando|mientras|salvo|excepto|a menos que|hasta|antes|después|durante|sin", "salvo"),
    Cue(r"wenn|falls|solange|bevor|nachdem|bis|außer|während|ohne|sofern|sobald", "solange"),
    Cue(r"если|когда|пока(?=.* не .* не | \w+ не )|кроме|перед|после|во время|без", "если"),
    unlike=["iffy", "任何时候"],
)
YET = _table(Cue(r"yet|for now", "not yet"), unlike=["now"])
ONLY = _table(Cue(r"only|只有?|仅|のみ|s[oó]lo|nur|только", "only"), unlike=["lonely"])
INSTEAD_OF = _table(
    Cue(r"instead of|rather than|而不是|而非|en (?:vez|lugar) de|(?:an)?statt|вместо", "instead of"),
    Cue(r"without(?= (?:chang|modify|touch|edit|skipp|disabl|delet|remov)ing)", "without touching"),
    unlike=["instead"],
)
TAG_QUESTION = Cues(
    Cue(r"ok(?:ay)?|alright|got it|understood|will you", "don't push, ok?"),
    Cue(r"好吗|好不好|行吗|知道吗|いい(?:ですか|ね)?", "别推送，好吗？"),
    Cue(r"vale|de acuerdo|entendido|ja|klar|verstanden|ладно|хорошо|понял", "no lo subas, ¿vale?"),
    unlike=["is it ok?"],
    within=r"[,，、] ?¿?{} ?[?？]$",
)
BREAK = _table(
    Cue(
        r"because|since|as(?= (?:it|this|that|they|we|i)\b)|so(?! often| much| many)|but|which"
        r"|whatever you do|no matter what",
        "because",
    ),
    Cue(r"因为|但是?|然后|不然|所以", "因为"),
    Cue(r"(?<=[なるたい])ので|(?<=[だるたいす])から|けど", "壊れるので"),
    Cue(r"porque|pero|ya que|pase lo que pase", "porque"),
    Cue(r"weil|denn|aber|sondern|sonst|dann", "weil"),
    Cue(r"потому что|так как|но|а|иначе|затем", "потому что"),
    unlike=["as root"],
)
OR = _table(Cue(r"or|nor|或者?|、|または|や(?![らっるめ])|o|ni|oder|или", "or"), unlike=["order"])
AND = _table(Cue(r"and|then|和|以及|并且?|(?<= )と(?= )|y|und|и", "and"), unlike=["android"])
PLACE = _table(
    Cue(r"in|inside|within|under|on|onto|into|to|at|for|with|against|via", "inside"),
    Cue(r"在|到|往|向|对", "在这里"),
    Cue(r"(?<=[一-龥ァ-ー])で(?!す)", "本番で"),
    Cue(r"en|a(?= (?:la|main|master|develop)\b)|al|con|para|dentro|sobre", "dentro"),
    Cue(r"im|auf|am|unter|nach|mit|bei|für|ins", "auf"),
    Cue(r"во?|на|со?|для|из", "на"),
    unlike=["inner"],
)
IT = _table(
    Cue(
        r"it|them|this|that|these|those|它们?|这[个些]?|[こそ]れ|[こそ]の|est[oae]s?|eso|lo|es"
        r"|dies\w*|это\w*|эт[иу]|его|их",
        "it",
    ),
    unlike=["item"],
)
THE = _table(
    Cue(
        r"the|an?|any|all|your|my|our|el|las?|los|tus?|mis?|una?|de[rnm]|die|das|ein\w{0,2}|все|всё|свои|мо[ийю]", "the"
    ),
    unlike=["theme"],
)
BE = _table(Cue(r"is|are|was|be|ist|sind|wird|werden|est[aá]n?|queda", "is"), unlike=["island"])
FILLER = _table(
    Cue(
        r"please|pls|ever|again|just|also|even|now|today|tonight|here|you|you're|yourself|we|agents?"
        r"|claude|codex|gemini|ai"
        r"|must|should|will|absolutely|strictly|really|simply|completely|important|critical|note"
        r"|rules?|remember|ok(?:ay)?"
        r"|yes|anything|everything|anymore|anywhere|changes|code|work|commands?|scripts?|flags?|options?|tool|cli"
        r"|repo(?:sitory|sitories|s)?|project|codebase|machine|server|cluster|session|branch(?:es)?"
        r"|remote|origin|upstream|github"
        r"|circumstances?|reason|point|costs|of|following|leave|keep|attempt|dare|allowed|existing|actions|operations"
        r"|may|from you|treat|i (?:said|told|asked|mean it)|things|like|such as|up|locally|either|every|each"
        r"|new|protected|generated|auto-generated",
        "please",
    ),
    Cue(
        r"千万|绝对|一定|务必|任何时候|任何情况下|无论如何|任何|自己|一个字|切记|什么时候|记住|注意|暂时|现在|目前"
        r"|今天|随便|随意|代码|命令|指令|脚本|参数"
        r"|分支|远程|仓库|项目|服务器|机器|集群|东西|内容|操作|事项|帮我|给我|替我|麻烦|下面|里面"
        r"|一下|[请你都也再先了的地得啊哦呀哈里下中上去乱是就绝种类台条给被掉还要]",
        "千万",
    ),
    Cue(
        r"絶対|決して|二度と|一切|全部|何があっても|何も|必ず|今[はの]?|当面|禁止事項|事項|コマンド"
        r"|スクリプト|オプション|フラグ|ブランチ|リモート"
        r"|リポジトリ|プロジェクト|サーバー?|マシン|クラスター?|環境|配下|以下|中身|下さい|欲しい|[中内下私]|[ぁ-ん]",
        "絶対に",
    ),
    Cue(
        r"por favor|porfa|ya|ahora|aqu[ií]|m[aá]s|nada|ning[uú]n[ao]?|de|del|se|te|me|t[uú]|que"
        r"|otra vez|nuevo|todav[ií]a|a[uú]n"
        r"|hoy|comandos?|rama|cambios|c[oó]digo|proyecto|repositorio|servidor|m[aá]quina|cl[uú]ster"
        r"|remoto|opci[oó]n|deja|volver|ver"
        r"|terminantemente|totalmente|estrictamente|recuerda|ojo|todo|mismo|cualquier|verte|momento",
        "por favor",
    ),
    Cue(
        r"bitte|du|dir|mir|hier|jetzt|noch|mehr|wieder|mal|einfach|bloß|ja|auch|heute|erstmal"
        r"|vorerst|aus|zu|von|des|darfs?t?"
        r"|dürfen|solls?t?|sollen|lass|bleibt|befehle?|skript|projekt|rechner|änderungen|etwas"
        r"|irgendwas|alles|selbst|selber"
        r"|streng|strikt|absolut|wichtig|sehen|ruhig|ich (?:will|möchte)|will ich|möchte ich"
        r"|nochmal|ständig|dass|meine?[nmr]?|unsere?[nmr]?|durch",
        "bitte",
    ),
    Cue(
        r"пожалуйста|больше|ты|тебе|мне|у нас|здесь|тут|сейчас|теперь|пока|сегодня|вообще|ничего"
        r"|сама?|даже|уже|ещ[её]|ну|же|запомни|прошу"
        r"|команд[ауые]|скрипт|флаг(?:ом)?|ветк[аеиу]|проекте?|репозитори[ий]|репе|сервере?|машине"
        r"|кластере?|изменения|код"
        r"|строго|категорически|оставь|видеть|чтобы|важно|наш\w*|мо[её]м",
        "больше",
    ),
    unlike=["quickly", "secrets", "funktioniert"],
)
"""What changes nothing about a rule."""
