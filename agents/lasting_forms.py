"""The wordings of a lasting statement, for one sentence in lower case, without apostrophes, in Simplified Chinese."""

import re


def _any_of(*forms: str) -> re.Pattern[str]:
    return re.compile("|".join(forms))


def _opening(*forms: str) -> str:
    """At the start of a clause, or after the small words that may come first."""
    return (
        r"(?:^|[,:;(—–] ?| - )(?:(?:and|but|so|also|please|pls|just|oh|ok|okay|btw|no|nope|actually|hey|ugh) ){0,3}"
        rf"(?:{'|'.join(forms)})(?!\w)"
    )


def _zh_opening(*forms: str) -> str:
    return rf"(?:^|[,:;、 ])(?:请|另外|还有|但是?|对了|你|那)?(?:{'|'.join(forms)})"


DONT = "(?:dont|do not)"
ORDER = (
    "(?:use|run|add|put|keep|write|ask|check|make|give|show|tell|include|update|bump|prefer|start|call|leave|commit"
    f"|answer|reply|respond|explain|skip|open|create|send|test|remember|let me|avoid|always|never|{DONT})"
)
# "Never crashes" and "always getting" report something, where "never push" orders it.
BARE_VERB = r"(?!\w+(?:[^su]s|[^e]ed|ing)\b|(?:again|seen|heard|been|got|had|the|an?|on|true|false|null|empty)\b)\w+"
HERE = "(?:this|our|my) (?:repo|repository|project|codebase|team|company|org|shop)"
ZH_ORDER = "(?:都|就|要|别|不|请|先|用|记得|统一|必须|只|直接)"
ZH_WE = "(?:我们|咱们|团队|公司|[本这]个?(?:项目|专案|仓库))"

# The user is tired of saying it. These count in a question too.
REPROACH = _any_of(
    r"\b(?:how many times (?:do|have|must) i|i(?:ve| have)? (?:already |just )?(?:told|asked) you|didnt i (?:say|tell)"
    r"|why (?:do|did) you (?:keep|always)|you (?:keep|always) (?:\w+ing|forget|do|add|use)|i keep (?:telling|having to)"
    r"|(?:as|like) i (?:said|told you|mentioned) (?:before|earlier|last time)"
    r"|you(?:ve|re)? (?:\w+ed|\w+ing|did|forgot|ran|wrote|put|broke|made|left)\b[^,]{0,60} again)\b",
    r"[说讲][过了]{1,2}(?:多少|好?几|很多)[次遍回]|(?:跟|和|告诉)你说?过|不是说[过了]|再(?:说|强调)一[遍次]",
    r"(?:^|我|都)说[过了]{1,2}(?:不要|别|不用|要)|你(?:怎么)?(?:又|老是|总是)",
)
SAID_TO_LAST = _any_of(
    r"\b(?:from (?:now|here|today|this point) (?:on|onwards?|forward)|(?:going|moving) forward|henceforth"
    r"|for (?:future reference|the future|next time|the record)|in (?:all )?future (?:sessions|chats|work|prs)"
    r"|(?:save|store|note) (?:this|that|it) (?:for later|to memory|in memory)|lessons? learn(?:ed|t)|make it a habit"
    r"|as a (?:general )?rule|rule of thumb|(?:for|in|across) all (?:my|our) (?:projects|repos))\b|\bin general$",
    _opening(
        rf"(?:in (?:the )?future|next time|by default|in general),? (?:please |just )?(?:{ORDER}|you|i want)",
        r"(?:remember|memori[sz]e)(?:[:,] ?\w+| (?:that|this|we|i|my|our|the|to always|to never|not to))",
        rf"(?:keep|bear) in mind|make a note|take note|note (?:to self|for|this down)|{DONT} forget(?: that|:)",
        "fyi|heads[ -]up|(?:just )?so you know|be aware",
        "(?:(?:new |ground )?rules?|convention|policy|decision|preference|important|gotcha|reminder):",
    ),
    # After a verb, 以后 means "after".
    _zh_opening(
        rf"(?:以后|今后|往后|下次|下回|后续|之后的)[^,]{{0,24}}{ZH_ORDER}", "(?:记|提醒|注意)(?:一下|下来?)[,:]"
    ),
    r"从(?:现在|今天)(?:开始|起)|从今[往以]后|记住(?![密登用])|[帮给]我记(?:一下|下|着)|切记|原则上",
)
FOR_ALL_TIME = _any_of(
    rf"\b(?:{DONT} ever|under no circumstances|(?:must|should|shall) (?:always|never))\b|, ever\b",
    r"\b(?:is|are) (?:off[ -]limits|banned|a no-go|(?:not allowed|forbidden|mandatory) (?:here|in this|in our))",
    _opening(
        rf"(?:always|never),? {BARE_VERB}",
        rf"(?:stop|quit) \w+(?<!th)ing|no more \w+|{DONT} (?!know|see|get|work)\w+ [^,]{{0,60}}(?:again|any ?more)$",
        rf"{DONT} [^,]{{1,60}} (?:unless i|without (?:asking|my|checking))",
        r"only \w+ (?:can|may) (?:approve|merge|deploy)",
        r"(?:whenever|any ?time|every time|each time) (?:you|we)|when(?:ever)? i (?:say|ask for)",
        rf"when (?:you (?:write|add|create|make|change|edit|commit)|writing|adding|creating) [^,]{{1,50}}, {ORDER}",
        rf"(?:before|after) (?:every|each|any) [^,]{{1,50}},? {ORDER}",
        r"(?:all|every|any) [^,]{1,50} (?:must|ha(?:s|ve) to|go(?:es)? through)",
        r"(?:all|every|any) new [^,]{1,40} (?:should|needs?|gets?)",
    ),
    r"(?:永远|千万|绝对)(?:不要|别|不许|不能|不准)|任何(?:时候|情况下?)都|一律(?![看打报显失返])|严禁|禁止(?:使用|用|直接|提交|在|引入)",
    r"统一(?:使?用|走|放|写)|(?:别|不要|不许|不准)(?:再|每次|总是|老)|每次[^,]{1,20}都(?:要|得|必须|记得)",
    r"前(?:一定|务必|必须|都)要?先|(?:所有|每个|任何|凡是|新)[^,]{1,20}(?:必须|都得|都要|都不[能许准])",
    r"默认[都就]?用[^,]{1,20},除非|(?:没有?|未经)我的?(?:同意|允许|确认)",
)
TEAMS_WAY = _any_of(
    r"\bwe (?:always|never|only ever|no longer|prefer|avoid|stick (?:to|with)|standardi[sz]ed?)\b",
    rf"\bwe (?:{DONT}|only) (?:use|do|allow|support|commit|push|write|put|deploy|merge|mock|run|ship|call|touch)\b",
    r"\bwe(?:ve| have)? (?:decided|agreed|settled on|(?:switched|moved|migrated) (?:from|to|off|away))\b",
    r"\b(?:our|my|team|house|company|project|the) (?:conventions?|polic(?:y|ies)|rules?|standard|practice)"
    r"(?: here)?(?::| (?:is|are) (?:to|that)\b)|\bour (?:conventions?|style|standard|rule) (?:is|are)\b",
    r"\b(?:thats (?:the|our) (?:convention|rule|policy)|how we do \w+)\b",
    r"\bthe (?:right|correct|proper) way to .{1,60} is\b",
    _opening(
        rf"we (?:use|follow|keep|name|call|deploy|write|store|put|run|test|pin|track|release|{DONT} have)",
        rf"we (?!dont need|need|have|are|want|should|can|get|got|see)\w+ [^,]{{0,40}}\b(?:here|in {HERE})",
        rf"(?:in|for|on) {HERE},? (?:we|all|every|always|never|\w+s)|(?:prefer|avoid) [^,]{{1,60}} in {HERE}",
        rf"(?:{HERE}|the team) (?:uses|is on|follows|prefers|(?:doesnt|does not) use)|were an? \w+ (?:shop|team)",
        r"our [^,]{1,30} (?:is called|lives (?:in|on|at)|runs on)|\w+s (?:belong|go|live) (?:in|under|next to)",
    ),
    rf"{ZH_WE}[^,]{{0,6}}(?:不用|不使用|用的是|只用|都用|从不|不允许|不写|不做|禁止)|老规矩",
    rf"(?:{ZH_WE}|项目)[^,]{{0,4}}(?:规范|约定|规矩|规定|惯例|习惯|要求)(?:是|:|$)|公司(?:要求|规定)",
    r"(?:开会|已经|我们|团队)(?:决定|定了|商量好|说好)|(?:我们|咱们)的[^,]{1,8}(?:跑在|部署在|是[^,]{1,12}写的)",
)
ABOUT_THE_USER = _any_of(
    r"\bi(?:d| would)? (?:really |much |generally |usually |always |strongly )?(?:prefer|hate|dislike|cant stand)\b",
    rf"\bi(?:d| would) rather you\b|\bi {DONT} (?:like|want) (?:it when|you)\b|\bi like (?:my|it when|to keep)\b",
    r"\bi (?:always|never|only) (?:use|want|work|write|review)\b|\bmy (?:name is|names|preference|time ?zone is)\b",
    _opening(
        r"call me|i(?:m| am) an? (?:\w+[ -]){0,2}(?:developer|dev|engineer|designer|scientist|beginner|student)",
        rf"i(?:m| am| work| use) [^,]{{1,40}}, so (?:please )?{ORDER}",
    ),
    r"我(?:个人)?(?:更|比较|不太?|一般)?(?:喜欢|习惯|倾向|偏好|讨厌)|我(?:平时|一般|一直)都?用|^叫我|我说的?.{1,12}(?:是指|意思是)",
    r"^我是(?:一[个名])?[^,]{0,6}(?:后端|前端|工程师|开发|新手|设计师|学生|产品)",
)
CORRECTION = _any_of(
    _opening(r"(?:use|its|were (?:on|using)|we are (?:on|using)) [^,]{1,40}(?:,| and) (?:not|never) \S+(?: \S+)?$"),
    rf"^(?:no|nope)\b[,:].{{0,80}}\b(?:we(?! need| want| should)|our|here|instead|{HERE}|always|never)\b",
    r"^(?:wrong(?: \w+)?|incorrect|thats (?:wrong|incorrect|not (?:right|correct|true))|actually)\b,"
    r".{0,60}\b(?:is|are|\w+s (?:from|in|on|its)|uses|we|our)\b",
    r"^(?:不对|错了|不是[^,]{0,10}),.{0,40}(?:我们|项目|这里|应该用|要用|不是|才是)|^用[^,]{1,20},(?:不要|别)用",
)
LASTING = (SAID_TO_LAST, FOR_ALL_TIME, TEAMS_WAY, ABOUT_THE_USER, CORRECTION)

# Any of these outweighs those: it holds only for now, tells of a fault, or asks without a question mark.
NOT_LASTING = _any_of(
    r"\b(?:for now|this time|just this once|for the moment|for today|temporarily|for this (?:task|pr|run|one))\b",
    r"\bnever ?mind\b|暂时|这次|这一次|临时|先别|先不",
    r"\b(?:we|i) (?:always|never) (?:get|got|see|saw|end up|hit|seem|had|\w+[^e]ed)\b",
    r"(?:^|, )(?:(?:and|but|so|ok|okay),? )?(?:how (?!we)|why|what|where|which|who|(?:do|should|can) (?:we|i)\b)",
    r"^(?:is|are|does|did)\b",
    r"[吗呢]$|怎[么样]|为什么|为啥|是什么|^是不是|能不能|有没有|如何|哪[个里些儿]|多少",
)
