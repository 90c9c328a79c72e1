"""The forms in which credentials are pasted. Every search ahead is bounded, so a scan is linear."""

from common.records import Record
from credentials.values import Certainty, Slot

# Private keys, however they are indented, quoted or escaped. One that is cut short ends with its last long line.
KEY_GAP = r"(?:[\s\"',+>#]|\\+[nr]|\\(?=\s))"
PRIVATE_KEY = (
    rf"-----BEGIN [A-Z0-9 ]{{0,20}}PRIVATE KEY(?: BLOCK)?-----{KEY_GAP}{{0,200}}+"
    rf"(?:[A-Z][\w-]{{3,12}}: [^\n\\]{{0,100}}+{KEY_GAP}{{0,200}}+){{0,4}}"
    rf"(?P<secret>[A-Za-z0-9+/]{{30,}}+=*+(?:{KEY_GAP}{{1,200}}+[A-Za-z0-9+/=]{{16,}}+)*+"
    rf"(?:(?:{KEY_GAP}{{1,200}}+[A-Za-z0-9+/=]{{1,15}}+){{1,2}}(?={KEY_GAP}{{0,200}}+-----END))?)"
)

# These are looked for only inside long runs without a space.
LONG_RUN = r"(?<![!-~])[!-~]{20,}"
START = r"(?:(?<![A-Za-z0-9_-])|(?<=\\n))"
KEY_FORMAT = (
    rf"{START}(?:A[KS]IA[A-Z0-9]{{16}}|gh[pousr]_[A-Za-z0-9]{{30,}}|github_pat_\w{{40,}}"
    r"|glpat-[\w.-]{20,}|xox[abceprs]-\d[\w-]{20,}|AIza[\w-]{35}|[rs]k_live_[A-Za-z0-9]{20,}|(?:hf|npm)_[A-Za-z0-9]{34,}"
    r"|lore_(?=[\w-]{0,42}[A-Z])[\w-]{43}|eyJ[\w-]{10,}+\.eyJ[\w-]{10,}+\.[\w-]{20,}|SG\.[\w-]{16,32}\.[\w-]{30,}"
    r"|(?:bot)?\d{8,10}:AA[\w-]{33}|AGE-SECRET-KEY-1[A-Z0-9]{58}|[\w~.]{3}\dQ~[\w~.-]{31,34}"
    r"|[MNO][\w-]{23,25}\.[\w-]{6}\.[\w-]{27,38}(?![\w-])|(?:dapi|SK|key-)[0-9a-f]{32}\b|[0-9a-f]{32}-us\d\d?\b"
    # Names begin like these too, so the rest must be random.
    r"|(?:sk-|[rs]k_|whsec_|xapp-|xai-|gsk_|pplx-|r8_|nvapi-|tvly-|pcsk_|lsv2_|gl(?:rt|dt|ptt|cbt)-|glsa_|glc_|pypi-|hv[sbr]\."
    r"|do[opr]_v1_|dckr_pat_|shp(?:at|ca|pa|ss)_|sq0(?:atp|csp)-|lin_api_|ntn_|sbp_|sb_secret_|sntry[su]_|dp\.(?:pt|st)\."
    r"|ya29\.|1//0|GOCSPX-|ATATT|ATBB|AKCp|ABSK|LTAI|AKID|PMAK-|NRAK-|pul-|pscale_(?:tkn|pw)_|rubygems_|tskey-|figd_|nfp_"
    r"|xkeysib-|ops_eyJ|fm2_|cfut_|LS0tLS1CRUdJTiB(?:SU0Eg|QUklW|FQyBQ|PUEVO))(?P<tail>[\w+/=-]{20,}+(?:\.[\w-]{6,}+)*+))"
)
WEBHOOK = (
    r"(?:hooks\.slack\.com/(?:services|workflows|triggers)/|discord(?:app)?\.com/api/webhooks/|/bot/v2/hook/"
    r"|webhook\.office\.com/webhookb2/)(?P<tail>[\w/@-]{20,})"
)
UNMARKED = r"(?<![\w+/-])[\w+/-]{20,}+=*"
DIGEST = r"(?i)(?:sha\d+[:=-]|h1:|base64,|ssh-\w+ )$"

QUOTE = r"(?:\\?[\"'`]|[“”‘’「])"
VALUE = (
    rf"(?:[bfr]?{QUOTE}(?P<quoted>(?:(?<=\")[^\"\n]{{1,2000}}+(?=\")|(?<=')[^'\n]{{1,2000}}+(?=')|(?<=`)[^`\n]{{1,2000}}+(?=`)))"
    rf"|{QUOTE}?(?P<bare>[!#-&(-_a-~]{{4,2000}}+))"
)
# What follows a bare value without a space: the next field, a closing tag or an escaped line break.
AFTER_VALUE = r"[;&,][A-Za-z_][A-Za-z_.-]{2,40}=|</[A-Za-z]|\]\]>|\\n(?:$|[A-Z_]{3,40}=)|[.,;:\\]{1,2}$"

# The rest are matched against the text in lower case.
NAME_WORD = r"pass|pw|secret|token|key|cred|auth|salt|pepper|psk|cookie|sess|sid|sig|pat\b|appid"
NAMED = (
    rf"(?:{NAME_WORD})[\w.-]{{0,30}}+(?=(?P<joint>"
    # An assignment, perhaps typed, aligned, in bold, or with its value on the next line.
    rf"{QUOTE}?[\]*]{{0,2}}(?:: ?&?(?:str|string|secretstr)| string)?[ \t]{{0,60}}+(?P<sign>=>|[:?]?=|[:：])"
    rf"(?:\*\*(?= )| !!?\w{{1,10}}(?= )| &\w{{1,40}}(?= ))?"
    r"(?:[ \t]{0,3}(?:[|>]-?)?\r?\n(?=[ \t]{1,60}+\S{8,2000}+(?<!:)\s*?(?:\n|$)))?[ \t]{0,60}+"
    # A name and a value as two fields, as two arguments, or in XML.
    rf"|(?P<field>{QUOTE}?,?\s{{1,60}}+{QUOTE}?value{QUOTE}? ?[:=] ?"
    r"|[\"'](?:, ?| )(?=[\"'])|\((?=[\"'])|\"?>(?=[^<\s]{4,200}+</)|><!\[cdata\[)"
    # A sentence, a table or a command.
    r"|(?: (?:for|of|on|to)(?: [\w.@-]{1,30}){1,4}?)? (?P<verb>is|was|to|with|as)(?: now)?:? {1,3}"
    rf"|(?: (?:for|of)(?: [\w.@'-]{{1,30}}){{1,4}}?:|`? {{0,60}}+\|)?[ \t]{{1,60}}+"
    r"(?![(*\[])(?=[\"']|[!-~]{0,40}\d|[!-~]{16})"
    rf"){VALUE})"
)
STAGE = r"(?:_?(?:prod|production|staging|dev|test|live|old|new|base|b64|base64|value|data|string|\d+))*$"
SLOTS = (
    (
        Slot.HINT,
        r"(?:pub|public|publishable|site|cache|idempotency|primary|foreign|page|next|continuation)_?(?:key|token)$",
    ),
    (Slot.PASSWORD, rf"(?:pass(?:word|wd|phrase|code)|(?:^|_|db|pg|ssh|require|store|key)pass|_pwd?|^pwd?|psk){STAGE}"),
    (
        Slot.KEY,
        r"(?:secret|token|credentials?|(?:^|_|master)auth|authorization|pepper|_salt|_pat|\w_key|api_?keys"
        rf"|(?:api|app|access|secret|private|auth|account|master|license)key){STAGE}",
    ),
    (
        Slot.HINT,
        r"(?:^|_)(?:key|salt|sig|signature|cookie|sid|creds|appid)$|sess(?:ion)?(?:_?id)?$|secret|token|password",
    ),
)


class Place(Record):
    """Where a command or a protocol keeps a credential. It is searched for only in a text that has the `word`."""

    word: str
    pattern: str
    slot: Slot = Slot.PASSWORD
    certainty: Certainty = Certainty.SURE  # at most


ARGUMENTS = r"(?:[^\n|;&]|&(?!&)|(?<=\\)\n){0,300}?\s"
# A password as people choose them: a word, a number, and perhaps a symbol.
CHOSEN = (
    r"(?<!(?![\s\"'`:/=,(])[\x00-\x7f])(?!base\d)"  # a class of all else than ASCII is slow to compile
    r"(?P<quoted>[a-z]{4,24}+[_@#$!]?\d{2,8}+[!#$*]{0,3}+)(?![\w/-]|\.\w)"
)
# Alone it passes for a hash.
HEXADECIMAL = r"(?P<quoted>[0-9a-f]{32,128}+)(?![\w-]|\.\w)"
# What stands between a name and the value that it has unless another is set.
FALLBACK = r"[\"')\]]{0,2} ?(?:\|\||\?\?|\?:|or|\| ?default\(|(?:,|\{[^{}]{0,200}?) ?default {0,20}+[=:]) ?(?=[\"'])"
SECRET_WORDS = ("secret", "token", "key", "password", "login", "auth")
SIGNING_IN = (
    *("login", "log in", "sign in", "user", "admin", "root", "account", "cred", "connect", "secure", "pass", "pw"),
    *("secret", "sql", "ssh", "账号", "登录"),
    *("パスワード", "비밀번호", "пароль", "contraseña", "senha", "kennwort"),
)
PLACES = (
    # The password reaches to the last @ before the host, since people paste it unescaped.
    Place("://", r"://[^\s:/\"']{0,100}+:(?!\d{1,5}[/?])(?P<quoted>(?:(?!://)[^\s\"'`]){3,300})@(?=[\w\[$<{])"),
    Place("://", r"://(?P<quoted>[\w-]{16,300}+):?(?:x-oauth-basic)?@", Slot.KEY),
    Place("@tcp(", r":(?P<quoted>[^\s:]{3,100})@tcp\("),
    Place("bearer", r"bearer[ \t]{1,3}(?P<quoted>[\w.~+/=|%:-]{11,}[\w=-])", Slot.KEY),
    Place(
        "authorization",
        r"authorization[\"'\] ]{0,2}[:=,][\"'> ]{0,4}[a-z-]{3,12} (?P<quoted>[\w.~+/=:-]{8,})",
        Slot.KEY,
    ),
    Place("curl", rf"curl{ARGUMENTS}(?:-[a-z]{{0,4}}u|--(?:proxy-)?user)[ =]?[\"']?[^\s:]{{0,100}}+:{VALUE}"),
    *(
        Place(word, rf"{word.strip()}{ARGUMENTS}(?:-a|--auth|-u|--user)[ =][\"']?[^\s:%]{{1,100}}+[:%](?!\d+\b){VALUE}")
        for word in ("http ", "https ", "smbclient", "etcdctl")
    ),
    *(
        Place(word, rf"(?:echo|printf)(?: -n)? (?:[\"']?\w{{1,40}}:)?{VALUE}[\"']? ?\|[^\n|]{{0,100}}?{word}")
        for word in ("sudo -s", "passw")
    ),
    Place(":", r"(?m)^[\w.*-]{1,100}+:(?:\d{4,5}|\*):[\w*-]{1,63}+:[\w.*-]{1,63}+:(?P<quoted>\S{4,200}+)$"),  # .pgpass
    Place("auth", r"auth ?[=(] ?\(?[\"'][^\"'\n]{1,100}+[\"'], ?(?=[\"'])" + VALUE),
    *(Place(word, rf"{word}{ARGUMENTS}-p(?!\d{{1,5}}\b){VALUE}") for word in ("mysql", "mariadb", "7z")),
    *(
        Place(word, rf"{word.rstrip()}{ARGUMENTS}-{flag} ?(?!\d{{1,5}}\b){VALUE}")
        for flag, words in {
            "p": ("sshpass", " login", "mongo", "sqlcmd", "mosquitto_", "zip "),
            "a": ("redis-cli", "valkey-cli"),
            "w": ("ldap",),
        }.items()
        for word in words
    ),
    Place("htpasswd", rf"htpasswd -[a-z]{{0,4}}b[a-z]{{0,4}}(?: \S{{1,100}}+){{1,2}} {VALUE}"),
    Place("identified", rf"identified (?:with \w{{1,40}} )?by {VALUE}"),
    *(
        Place(word, rf"{word}[\"'*]{{0,2}} ?(?:[是为:：= ]|改[成为]){{1,3}} ?{VALUE}")
        for word in ("密码", "密碼", "口令", "密钥", "秘钥", "令牌")
    ),
    *(Place(verb, rf"(?:key|token|secret|password) ?{verb}[ :：]{{0,2}}{VALUE}", Slot.KEY) for verb in "是为"),
    *(
        Place(word, pattern, Slot.PASSWORD if word == "password" else Slot.KEY, Certainty.DOUBTFUL)
        for word in SECRET_WORDS
        for pattern in (rf"{word}{FALLBACK}{VALUE}", rf"{word}s?(?![a-z])[^\n]{{0,60}}?[ \"'`=:(]{HEXADECIMAL}")
    ),
    Place("/v", rf"/v\d{{1,2}}/{HEXADECIMAL}", Slot.KEY, Certainty.DOUBTFUL),  # in an API's address
    Place(")", rf"[(,] ?[\"']{HEXADECIMAL}(?<=[\"'].{{32}})[\"']\)", Slot.KEY, Certainty.DOUBTFUL),  # given to a client
    # No list of commands and functions is complete, so the shape is masked wherever a line speaks of signing in.
    *(Place(word, rf"{word}[^\n]{{0,80}}?{CHOSEN}", certainty=Certainty.DOUBTFUL) for word in SIGNING_IN),
    Place("pass", rf"{CHOSEN}[\"'`]? (?:as|is|for)(?: \w{{1,20}}+){{0,3}} pass", certainty=Certainty.DOUBTFUL),
    Place("!", rf"{CHOSEN}(?<=!)", certainty=Certainty.DOUBTFUL),
)
