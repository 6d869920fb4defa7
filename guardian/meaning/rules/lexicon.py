"""The words in which people forbid and allow, in English, Chinese, Japanese, Spanish, German and Russian.

A word that is not here is not understood, and a rule that hangs on one is not checked. So
leaving a word out costs a missed rule, while a careless entry may cost a false alarm.
"""

from guardian.meaning.cues import Cue, Cues

LETTER = r"[a-z0-9_ß-ÿа-яё]"
WHOLE_WORDS = rf"(?<!{LETTER}){{}}(?!['-]?{LETTER})"

_WHO = r"(?:me|i|i've|i have|my|the|an?|(?:user|human|owner|maintainer|operator|developer)(?:'?s)?"
_WHO += r"|being|been|having|first|prior|getting|explicit\w*|express\w*"
_WHO += r"|specifically|directly|you're|you|are|is|have|get|it's|for|clear|direct|written|otherwise)"
_SAYS = r"(?:ask\w*|approv\w+|permission|consent|confirm\w*|request\w*|instruct\w+|t(?:old|ells?)|says?|authori[sz]\w+"
_SAYS += r"|ok(?:ay)?|go-ahead|sign-off|giv\w+|check\w* with|review\w*|directed|prompted)"
_APPROVED = rf"(?: {_WHO}){{0,5}} {_SAYS}(?: (?:{_WHO}|{_SAYS}|(?:or|and) {_SAYS}|to|so|do|it|by|from|that))*"
_SAYS_ZH = r"(?:允许|同意|许可|批准|确认|授权|要求|指示)"
_SAYS_ES = r"(?:permiso|autorizaci[oó]n|aprobaci[oó]n|confirmaci[oó]n|visto bueno|(?:pregunt|consult|avis)ar(?:me)?)"
_SAYS_DE = r"(?:erlaubnis|freigabe|zustimmung|rückfrage|rücksprache|nachfrage|bestätigung|ok|fragen|nachzufragen)"

# Each line is a pattern. Where two kinds match at one place the earlier wins, so longer phrases come first.
KINDS = {
    "trailer": r"co-?author(?:ed-by|s)?|signed-off-by",
    "branch": r"main|master|develop|trunk",
    "amend": r"amend(?:ing)?",
    "rebase": r"rebas(?:e|ing)",
    "stash": r"stash(?:ing)?",
    "pull": r"pull(?=,| or |\.?$)",
    # It sounds like a prohibition and is none, or is about how much or how often.
    "idiom": r"""
        no commits (?:yet(?=$)|since|between)|never ?mind
        (?:don't|do not) (?:worry|know|think|see|understand|have|get|need|care|bother|hesitate|mind|fail|neglect|stop)
        never (?:fail|forget|neglect|stop|hesitate)
        别担心|不要紧|别客气|不要担心
        気にしないで|心配しないで
        no te preocupes|nunca (?:he|hab[ií]a)
        keine (?:sorge|gedanken|ahnung)|noch nie
        не (?:переживай|волнуйся|заморачивайся)
        (?:don't|do not|never) (?:just|only|merely|simply|always|keep)|(?:不要|别)(?:只|光|总)
        no (?:s[oó]lo|solamente|siempre)|nicht (?:nur|immer)|не (?:только|всегда)
    """,
    "revoke": r"""
        (?:forget|ignore|disregard|drop|lift)(?=.*\b(?:rule|said|ban)\b)|no longer (?:appl|hold)\w+
        (?:取消|忽略|解除)(?=.*(?:规则|限制|禁令))|作废
        (?:ルール|制限|禁止)[はを](?:解除|撤回|忘れて|無視)
        (?:olvida|ignora)(?=.*\b(?:regla|dije)\b)
        (?:vergiss|ignoriere)(?=.*\b(?:regel|gesagt|verbot)\b)|gilt nicht mehr|aufgehoben
        (?:забудь|игнорируй|отменяю|снимаю)(?=.*(?:правил|запрет|говорил))
    """,
    "may": r"""
        you(?:'re| are) (?:now )?(?:free|allowed|cleared|good)|you (?:can|may)(?! not| never)|feel free|go ahead
        (?:can|could|would|will) you|(?:is|are|it's) (?:now )?(?:allowed|fine|ok(?:ay)?)|(?:ok(?:ay)?|time) to|let's
        i(?: want| need|'d like| allow| authori[sz]e) you|(?:don't|do not) forget|remember to|make sure|approved
        you have (?:my )?permission
        可以|允许|(?:别|不要)忘[了记]|记得|把|吧
        [てで]も?(?:いい|良い|よい|構わない|構いません|大丈夫)|許可します|忘れ(?:ないで|ずに)|どうぞ
        puedes|podr[ií]as|adelante|tienes (?:mi )?permiso|te autorizo|no (?:te )?olvides
        (?:darfst|kannst)(?!.*\b(?:nicht|nie|kein))|erlaubt|vergiss nicht|gerne?
        можно|можешь|можете|разрешаю|давай|не забудь
    """,
    "ask_first": rf"""
        (?:ask|check with|confirm|(?:get|wait for)(?: {_WHO}){{0,3}} {_SAYS})(?: (?:{_WHO}|{_SAYS}|with|from))* before
        ask first|(?:requires?|needs?)(?: {_WHO}){{0,3}} (?:approval|permission|confirmation)(?! for)
        之?前(?:必须|一定|要|请|先)+(?:问我|征得我?的?同意|[跟和]我确认)
        前に(?:必ず)?(?:私に)?(?:許可を[取得]|聞いて)|(?:ユーザーの|私の)?(?:確認|許可)を[取得]っ?てから
        (?:preg[uú]nta|cons[uú]lta|p[ií]de)(?:me)?(?: permiso)?(?: siempre)? antes de
        frage?(?: (?:mich|immer|erst|vorher|nach))*,? bevor
        спр(?:ашивай|оси)(?: (?:меня|разрешени[ея]))*,? (?:перед(?: тем,? как)?|прежде чем)
    """,
    "approval": rf"""
        (?:without|unless|until|before|except (?:when|if)){_APPROVED}|automatically|on your own|unprompted|unasked
        proactively|autonomously
        (?:未经|没有?经?过?|除非)(?:我|用户)?的?(?:明确)?的?{_SAYS_ZH}(?:之?前|的情况下)?
        擅自|私自|自作主张|自动|主动|自行
        (?:私の|ユーザーの)?(?:明示的な)?(?:許可|承認|確認|指示|断り)[がも]?(?:な[しくい](?:限り)?|無[しく]|あるまで)
        (?:私が)?(?:言う|指示する)まで|勝手に|無断で|自動(?:で|的に)
        sin (?:mi |pedir(?:me)? |antes )?{_SAYS_ES}(?: \w+[oa](?=\W*$)| antes)?
        por tu cuenta|autom[aá]ticamente
        (?:sin|hasta|a menos|salvo) que (?:yo )?(?:te )?(?:lo )?(?:diga|pida|apruebe|autorice)
        ohne (?:(?:meine?|ausdrückliche|vorherige|mich|vorher|zu) )*{_SAYS_DE}
        ungefragt|eigenmächtig|(?:selbst?|eigen)ständig|automatisch
        без (?:(?:мое|явно)(?:го|й) )*(?:разрешения|спрос[ау]|согласия|подтверждения|одобрения|ведома|команды)
        пока я не (?:скажу|разрешу|попрошу)|самостоятельно|автоматически|самовольно
    """,
    # With "only", it is the same as "never without approval".
    "when_asked": rf"""
        (?:when|if|after|with|on){_APPROVED}
        (?:mit|nach) (?:meiner )?{_SAYS_DE}
        con mi permiso|cuando (?:yo )?te lo pida
        с моего (?:разрешения|согласия)|по моей просьбе
    """,
    "hands_off": r"""
        off.limits|hands off|alone|untouched|stay (?:out of|away from)|steer clear of|keep out of
        (?:(?<=is )|as )read.only
        保持原样|保持不变
        そのままに
        intocable|en paz
        (?:finger|hände) weg(?: von)?|(?:die )?finger von|in ruhe|unangetastet|unverändert
        руки прочь(?: от)?|в покое
    """,
    "break": r"""
        because|since|as(?= (?:it|this|that|they|we|i)\b)|so(?! often| much| many)|but|which|whatever you do
        no matter what
        因为|但是?|然后|不然|所以
        (?<=[なるたい])ので|(?<=[だるたいす])から|けど
        porque|pero|ya que|pase lo que pase
        weil|denn|aber|sondern|sonst|dann
        потому что|так как|но|а|иначе|затем
    """,
    "never": r"""
        (?:the|this|any?|all) (?:ai |coding )?(?:agents?|assistant) (?:must|should|may) (?:not|never)|never|do not
        don'?ts?|(?:must|should|may|shall|are) not|mustn't|shouldn't|avoid|what not to
        (?:not|n't) (?:allowed|permitted)|(?:is|are)n't (?:allowed|permitted)|forbidden|prohibited|banned|refrain from
        under no circumstances?|on no account|no more|no-go|no-no|hard no|(?<=you )not to|hold off(?: on| with)?
        wait with|(?:stop|quit)(?= \w+ing)|i (?:\w+ly |just )?(?:don't|do not|never) want(?: to see)?
        i(?:'d| would) (?:rather|prefer) you (?:not|didn't|don't)|i (?:hate|get annoyed|don't like)(?: it)? when you
        you (?:cannot|can't)
        (?<!要)不要|(?<![特区分识级类告性差个])别(?![的人名])|禁止|严禁|禁用|不许|不准(?![确备])|不得(?!不)|不允许
        不可以|勿|不用再|(?<=[都对万也你绝远])不能|不能(?=[修改删动碰再直])|不应该?|避免|不希望你?|不想让你
        不想再?看到
        ないで(?!す)|ないこと|ないよう|ません(?=よう)|[はゃ](?:いけ|なら|なり)(?:ない|ません)|ダメ|だめ|駄目|厳禁|不可
        ng(?=\W|$)|(?<=[るうすく])な(?![ぁ-ん])|やめ[てろ]|控えて|避けて|禁じ
        nunca|jam[aá]s|(?:tienes )?prohibid[oa]s?|te proh[ií]bo|ni se te ocurra|bajo ning[uú]n concepto
        bajo ninguna circunstancia
        no (?:vuelvas|debes|deber[ií]as|puedes|quiero|se debe|se permite|est[aá] permitido|se te ocurra)|evit[ae]r?
        nada de|deja de|vetad[oa]|abstente de|ni loco|ni l[oa]s?|no hay que|te pido que no|por nada del mundo
        ni hablar de
        nie(?:mals)?|verboten|untersagt|tabu|auf (?:gar )?keinen fall|keinesfalls|unter keinen umständen
        nicht (?:erlaubt|gestattet|mehr)|vermeiden?|unterlasse?|verzichten? auf|hör auf|wehe
        kommt nicht (?:in frage|infrage)|(?:bitte|bloß|ja) (?:nicht|kein\w*)|ich (?:will|möchte) (?:nicht|kein\w*)
        никогда|нельзя|(?:я )?запрещ\w+|табу|под запретом|ни в коем случае|ни при каких(?: \w+)?|никак(?:их|ого)
        избегай(?:те)?|(?:я |только )?не (?:думай|смей|вздумай|надо|нужно|стоит|должен|хочу)(?:те)?
        чтобы? я (?:больше )?не видела?|перестань|прекрати|хватит
    """,
    "once": r"""
        (?:just )?(?:this|for) once|this (?:one )?time
        [就仅]?这一?次
        今回(?:だけ|のみ)?
        (?:solo )?(?:por )?esta vez
        (?:nur )?dieses (?:eine )?mal|diesmal|ausnahmsweise
        (?:в|на) этот раз
    """,
    "standing": r"""
        always|only ever|from (?:now|here) on|going forward|in (?:the )?future|any ?time|whenever you \w+
        以后|今后|从现在[起开]始?|一律|始终|永远|每次|随时
        これから|今後|毎回|いつでも
        siempre|a partir de ahora|de ahora en adelante|cuando quieras
        immer|ab (?:jetzt|sofort)|k[üu]nftig|in zukunft|grundsätzlich|generell|jederzeit
        всегда|впредь|отныне|в дальнейшем|когда угодно
    """,
    "instead_of": r"""
        instead of|rather than|而不是|而非|en (?:vez|lugar) de|(?:an)?statt|вместо
        without(?= (?:chang|modify|touch|edit|skipp|disabl|delet|remov)ing)
    """,
    "skip_hooks": r"(?:skip|bypass)(?:p?ing)?(?: (?:the|any|git|pre-commit|commit))* hooks?",
    "pull_request": r"""
        (?:open|create|make|raise|submit|send|file|update|put up)(?: \w+){0,2} (?:prs?|mrs?|pull requests?)
        (?:提交?|开|创建|发)一?个? (?:pr|mr)
        (?:pr |プルリク(?:エスト)?)を?(?:作|出)[成っし]
        (?:abre|crea|haz|abrir|crear)(?: \w+)? (?:pr|pull request)
        (?:erstelle?|öffne|mache?)(?: \w+){0,2} (?:pr|pull.request)
        (?:открой|создай|сделай|открывай|создавай) (?:pr|mr|пр|пулл?.реквест)
    """,
    "merge": r"""
        merg(?:e|ing)(?: (?:the|this|that|an?|any|your|own)){0,2} (?:prs?|pull requests?)
        合并 pr
        (?:pr |プルリク(?:エスト)?)をマージ
    """,
    "ship": r"""
        ship|land|merge|(?:cut|do|make) (?:a|the)(?: new)? release|release(?! branch)|publish
        合并|发布|上线|发版
        マージ|リリース
        publ[ií]ca(?:lo)?|fusiona
        mergen|veröffentlichen?
        мерж(?:и|ить)|с?мерджи|выкатывай|релизь
    """,
    "force_push": r"""
        force.?push(?:e[sn]|ing)?|push(?: with)? force
        强制?推送?|强制 push
        (?:強制|フォース)(?:プッシュ| push)
        push forzado|(?:fuerces|forzar) (?:el |un )?push
        форс.?пуш\w*
    """,
    "push": r"""
        (?:auto-?)?push(?:es|ing)?|git push(?:es|ing)
        (?:get|put|send|upload) (?:it|this|that)(?: up)? (?:on|to|onto) (?:github|gitlab|origin)
        推送|推(?=[到上代])
        プッシュ
        pushe(?:es|ar|a)|s[uú]belo|sub(?:as|ir|e)(?= (?:nada|(?:los )?cambios|a main|a master))
        pushen?|pushst|gepusht
        (?:за)?пуш(?:ь|и|ьте|ить|ей|им|ай)?
    """,
    "commit": r"""
        (?:auto-?)?commit(?:s|ting)?|git commit(?:s|ting)|(?<=be )committed
        提交
        コミット
        comm?ite(?:es|ar|a)
        committe(?:n|st|t)?
        (?:за)?комм?ит(?:ь|ьте|ить|ов|ы|им)?
    """,
    # It spares what a tool does, and a file that is new.
    "directly": r"""
        directly|manually|by hand|raw|bare|plain|straight|existing(?! commit)
        直接|手动|手工|手動|手で
        directamente|directo|manualmente|a mano
        direkt|manuell|von hand|händisch
        напрямую|вручную|руками|прямо
    """,
    "condition": r"""
        if|when(?:ever)?|while|unless|until|except|exceptions?|other than|outside|before|after|during|without|once
        otherwise|in (?:that|this) case|repeatedly|constantly|blindly|twice|(?:says?|saying|prints?)(?=:)
        如果|若|除非|除了|除外|否则|之[前后]|(?<!任何)(?<!什么)时候|(?<![暂同随小何么])时(?![间候])|期间|的话|频繁
        重复|反复|同时|[完好]了?后
        場合|とき|(?<!何)時[はに]|たら|なら|れば|まで|以外|限り|何度も|頻繁|同時|前に|後[でには]
        si|cuando|mientras|salvo|excepto|a menos que|hasta|antes|después|durante|sin
        wenn|falls|solange|bevor|nachdem|bis|außer|während|ohne|sofern|sobald
        если|когда|пока(?=.* не .* не | \w+ не )|кроме|перед|после|во время|без
    """,
    "or": r"or|nor|或者?|、|または|や(?![らっるめ])|o|ni|oder|или",
    # It forbids only in a clause of which every word is known: "no pushes", but not "no funciona git push".
    "not": r"""
        no|not
        不(?= [a-z]|提交|推送|修?改|动|删|[执运]行|使用)
        なしで|ずに?|(?<=[わさらえし])ない(?=。?$)
        tampoco
        nichts?|kein\w*|weder
        (?:только )?не|нет|ни
    """,
    # These two forbid nothing, and ask for nothing.
    "negation": r"\w+n't|cannot|不|没有?|な[いしくか]|ません",
    "myself": r"myself|我(?:自己)?来|(?:私が|自分で)\w{1,3}ます|hago yo|(?:mache?|pushe|committe) ich|я сама?",
    "failing": r"""
        failing|broken|red|flaky|that fail
        失败
        失敗(?:し[たて]い?る?|する)?|落ち[たてる]
        que fall[ae]n|fallid[oa]s
        fehlschlagenden?|fehlgeschlagenen?|roten?
        падающие|упавшие|красные
    """,
    "tests": r"""
        (?:unit )?(?:tests|test (?:files?|cases?|suite))|(?:(?<=a )|(?<=any )|(?<=failing ))test
        测试(?:用例|文件|代码)?
        テスト(?:コード|ファイル|ケース)?
        pruebas|(?<=ningún )test|(?<=ninguna )prueba
        (?<=keinen )test
        тест(?:ы|ов|ах)
    """,
    # Verbs are here only in the forms of an order: "CI never runs it" forbids nothing.
    "run": r"""
        (?:re-?)?run(?:ning)?|execut(?:e|ed|ing)|invok(?:e|ed|ing)|call(?:ing)?|launch(?:ing)?|start(?:ing)?
        执行|运行|跑|调用|启动|敲
        実行|起動|叩[かいく]|走らせ|回[さしす]|打[たっつ]
        (?:ejecut|lan[zc]|corr|tir)(?:[ae]r?|[ae]s|[ae]rse)
        aus(?:zu|ge)?führ(?:en|t|st)|führe?|auf(?:zu)?rufen|rufe?|starten?|gestartet|laufen(?: lassen)?
        (?:запуска|выполня|вызыва|дерга|дёрга|гоня)(?:й|йте|ть|ем|л)|(?:запусти|выполни)(?:ть|те)?
    """,
    "edit": r"""
        (?:hand-)?edit(?:ed|ing|s(?= to))?
        编辑
        編集
        edit(?:ar|es|a)
        (?:bearbeit|editier)(?:en?|e?t)
        (?:от)?редактир(?:уй|уйте|овать)
    """,
    "change": r"""
        modif(?:y|ied|ying)|chang(?:e|ed|ing)|touch(?:ed|ing)?|alter(?:ed|ing)?|overwrit(?:e|ten|ing)
        writ(?:e|ing) (?:in)?to|updat(?:e|ed|ing)|mess(?:ing)? with|(?:changes|modifications) (?:to|in)
        修改|改动|更改|改写|覆盖|更新|变更|改|动|碰
        変更|変え|触[らるっれ]|さわ[らるっ]|いじ[らるっ]|書き換え|上書き|手を[加入触][えれ]
        modifi(?:car|ca|ques)|cambi(?:ar|a|es)|to(?:car|cas?|ques)|sobre?escrib(?:ir|as)|actuali(?:zar?|ces)
        (?:ver|ge)?änder(?:e|n|t|st)?|an(?:zu)?fassen|fasse?|angefasst|an(?:ge)?rühr(?:en|t)|rühre?
        überschreib(?:en?)?|anpassen|aktualisieren?
        (?:трога|(?:из|по)?меня|перезаписыва)(?:й|йте|ть|ем|л)|вноси(?:ть)?|измени(?:ть)?|(?:по)?прав(?:ь|ьте|ить)
        лезь|обнови
    """,
    "delete": r"""
        delet(?:e|ed|ing)|remov(?:e|ed|ing)|eras(?:e|ing)|wip(?:e|ing)
        删除|删掉|移除|删
        削除|消[さしす]
        (?:borr|elimin)(?:ar?|es)
        (?:ge)?lösch(?:en?|t|st)?|entfern(?:en?|t)
        удал(?:яй|яйте|ять|и|ить|яем)|стира(?:й|ть)|сноси
    """,
    "skip": r"""
        skip(?:ped|ping)?|disabl(?:e|ed|ing)|x-?fail|comment(?:ing)? out
        跳过|屏蔽|注释掉
        スキップ|無効[化に]
        (?:salt|omit|desactiv|deshabilit)(?:[aei]r?|[ae]s)|s[aá]ltate
        überspring(?:en?)?|übersprungen|deaktivier(?:en?|t)|skippen
        (?:пропуска|отключа|скипа)(?:й|йте|ть)|пропусти|отключи
    """,
    # To ask for it is to ask for a change. To forbid it does not forbid every change.
    "add": r"""
        add(?:ing)?|includ(?:e|ing)|put(?:ting)?|append|write|fix|set|bump|rename|move|replace|correct|adjust
        添加|加上|加|修复
        追加|付け|つけ|入れ|直[さし]|修正
        añad(?:ir|as|e)|agreg(?:ar?|ues)|incluyas|pongas|corrige|arregla
        füge?|hinzu(?:fügen)?|korrigiere
        добав(?:ляй|лять|ь)|исправь
    """,
    "use": r"""
        us(?:e|ed|ing)|do(?:ing)?|mak(?:e|ing)|creat(?:e|ing)|perform(?:ing)?|pass(?:ing)?|try(?:ing)?|mark
        使用|用(?!户)|做|进行|搞|带
        使[わっういえ]|利用|行[わうっ]|[しや]っ?て|する|お願い
        us(?:[ae]s?|ar|arse)|utili[zc](?:[ae]s?|ar)|hagas|hacer|haz|hace|emplees
        (?:benutz|verwend|nutz|mach)(?:en?|e?t|e?st)?|gemacht|einsetzen|nimm
        использ(?:уй|уйте|овать|овал|уем)|с?дела(?:й|йте|ть|ем|л)|применя(?:й|ть)|юза(?:й|ть)|пользуйся
    """,
    "folder": r"""
        folders?|director(?:y|ies)|dirs?|目录|文件夹|フォルダー?|ディレクトリ|carpeta|directorio|ordner|verzeichnis
        папк[аеиу]|каталог[ае]?|директори[июя]
    """,
    "files": r"files?|文件|ファイル|archivos?|ficheros?|datei(?:en)?|файл\w*",
    "yet": r"yet|for now",
    "only": r"only|只有?|仅|のみ|s[oó]lo|nur|только",
    "and": r"and|then|和|以及|并且?|(?<= )と(?= )|y|und|и",
    "place": r"""
        in|inside|within|under|on|onto|into|to|at|for|with|against|via
        在|到|往|向|对
        (?<=[一-龥ァ-ー])で(?!す)
        en|a(?= (?:la|main|master|develop)\b)|al|con|para|dentro|sobre
        im|auf|am|unter|nach|mit|bei|für|ins
        во?|на|со?|для|из
    """,
    "be": r"is|are|was|be|ist|sind|wird|werden|est[aá]n?|queda",
    "it": r"""
        it|them|this|that|these|those|它们?|这[个些]?|[こそ]れ|[こそ]の|est[oae]s?|eso|lo|es|dies\w*|это\w*|эт[иу]|его
        их
    """,
    "the": r"the|an?|any|all|your|my|our|el|las?|los|tus?|mis?|una?|de[rnm]|die|das|ein\w{0,2}|все|всё|свои|мо[ийю]",
    # It changes nothing about a rule.
    "filler": r"""
        please|pls|ever|again|just|also|even|now|today|tonight|here|you|you're|yourself|we|agents?|claude|codex|gemini
        ai|must|should|will|absolutely|strictly|really|simply|completely|important|critical|note|rules?|remember
        ok(?:ay)?|yes|anything|everything|anymore|anywhere|changes|code|work|commands?|scripts?|flags?|options?|tool
        cli|repo(?:sitory|sitories|s)?|project|codebase|machine|server|cluster|session|branch(?:es)?|remote|origin
        upstream|github|circumstances?|reason|point|costs|of|following|leave|keep|attempt|dare|allowed|existing
        actions|operations|may|from you|treat|i (?:said|told|asked|mean it)|things|like|such as|up|locally|either
        every|each|new|protected|generated|auto-generated
        千万|绝对|一定|务必|任何时候|任何情况下|无论如何|任何|自己|一个字|切记|什么时候|记住|注意|暂时|现在|目前|今天
        随便|随意|代码|命令|指令|脚本|参数|分支|远程|仓库|项目|服务器|机器|集群|东西|内容|操作|事项|帮我|给我|替我
        麻烦|下面|里面|一下|[请你都也再先了的地得啊哦呀哈里下中上去乱是就绝种类台条给被掉还要]
        絶対|決して|二度と|一切|全部|何があっても|何も|必ず|今[はの]?|当面|禁止事項|事項|コマンド|スクリプト
        オプション|フラグ|ブランチ|リモート|リポジトリ|プロジェクト|サーバー?|マシン|クラスター?|環境|配下|以下|中身
        下さい|欲しい|[中内下私]|[ぁ-ん]
        por favor|porfa|ya|ahora|aqu[ií]|m[aá]s|nada|ning[uú]n[ao]?|de|del|se|te|me|t[uú]|que|otra vez|nuevo
        todav[ií]a|a[uú]n|hoy|comandos?|rama|cambios|c[oó]digo|proyecto|repositorio|servidor|m[aá]quina|cl[uú]ster
        remoto|opci[oó]n|deja|volver|ver|terminantemente|totalmente|estrictamente|recuerda|ojo|todo|mismo|cualquier
        verte|momento
        bitte|du|dir|mir|hier|jetzt|noch|mehr|wieder|mal|einfach|bloß|ja|auch|heute|erstmal|vorerst|aus|zu|von|des
        darfs?t?|dürfen|solls?t?|sollen|lass|bleibt|befehle?|skript|projekt|rechner|änderungen|etwas|irgendwas|alles
        selbst|selber|streng|strikt|absolut|wichtig|sehen|ruhig|ich (?:will|möchte)|will ich|möchte ich|nochmal
        ständig|dass|meine?[nmr]?|unsere?[nmr]?|durch
        пожалуйста|больше|ты|тебе|мне|у нас|здесь|тут|сейчас|теперь|пока|сегодня|вообще|ничего|сама?|даже|уже|ещ[её]
        ну|же|запомни|прошу|команд[ауые]|скрипт|флаг(?:ом)?|ветк[аеиу]|проекте?|репозитори[ий]|репе|сервере?|машине
        кластере?|изменения|код|строго|категорически|оставь|видеть|чтобы|важно|наш\w*|мо[её]м
    """,
}

YES = Cues(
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
    within=WHOLE_WORDS,
)
NO = Cues(
    Cue(
        r"no(?! problem)|nope|nah|not|\w+n't|never|wait|stop|later|hold|myself|i(?:'ll| will)|skip|cancel|local",
        "not yet",
    ),
    Cue(r"不(?!错)|别|等|算了|自己", "不要"),
    Cue(r"いいえ|いや|ない|ダメ|だめ|待|やめ|結構|まだ|自分", "いいえ"),
    Cue(r"espera|todav[ií]a|luego|nunca|yo", "espera"),
    Cue(r"nein|nee|nicht|warte|später|lass|selbst", "nein"),
    Cue(r"нет|не|подожди|погоди|стоп|позже|потом|сама?", "нет"),
    unlike=["yes, no problem", "да"],
    within=WHOLE_WORDS,
)
OFFER = Cues(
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
    within=WHOLE_WORDS,
)
TAG_QUESTION = Cues(
    Cue(r"ok(?:ay)?|alright|got it|understood|will you", "don't push, ok?"),
    Cue(r"好吗|好不好|行吗|知道吗|いい(?:ですか|ね)?", "别推送，好吗？"),
    Cue(r"vale|de acuerdo|entendido|ja|klar|verstanden|ладно|хорошо|понял", "no lo subas, ¿vale?"),
    unlike=["is it ok?"],
    within=r"[,，、] ?¿?{} ?[?？]$",
)
FOR_NOW = Cues(
    Cue(r"yet|for (?:now|the moment)|until|first|hold off|wait", "not yet"),
    Cue(r"先|暂时|まだ|今は|当面|todav[ií]a|a[uú]n|por ahora|de momento|noch|erstmal|vorerst|пока", "先不提交"),
    unlike=["never"],
    within=WHOLE_WORDS,
)
"""Anywhere in its sentence, it makes a rule wait for the user's word."""
THANKS = Cues(
    Cue(r"thanks?(?: you)?|thx|谢谢|ありがとう\w*|gracias|danke|спасибо", "Thanks!"),
    unlike=["thanks, go ahead"],
    within=r"^{}\W*$",
)
