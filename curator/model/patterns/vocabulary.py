"""The English words that tell a line's values from its wording."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# These say whether something worked, so they count even inside a printed object.
VERDICTS = _words("""
    ok okay success successful successfully succeeded succeeds passed fail fails failed failing
    failure error errors warning fatal critical exception panic timeout timedout expired refused
    denied rejected forbidden unauthorized aborted cancelled canceled killed crashed
""")
# These say what happened, so lines that differ in one of them are different kinds of line.
OUTCOMES = VERDICTS | _words("""
    done complete completed accepted allowed granted skipped ignored dropped retrying
    start starts started starting stop stops stopped stopping begin end ended finish finished
    open opened opening close closed closing connected disconnected enable enabled disable
    disabled paused resumed suspended running pending up down on off online offline alive dead
    healthy unhealthy degraded available unavailable unreachable ready busy idle active inactive
    valid invalid corrupt corrupted missing found lost stale hit miss full empty slow fast
    high low add added remove removed created deleted acquired released locked unlocked
    not no never cannot without
""")
# These join a sentence together, and are never a name.
GRAMMAR = _words("""
    a an the is are was were be been has have had will can could should must do does did and or
    but if then than that this it its all any some new old for from to by in into out of as at
    with via over under before after until when while because again already still only now
""")
# Verbs that do not end in -ed or -ing.
VERBS = _words("""
    get got set put read write wrote written send sent receive create delete update insert
    acquire release lock unlock enter exit leave left join connect disconnect load save push pull
    register unregister bind unbind attach detach pause resume commit rollback took made kept
""")
# The word after one of these is often a name.
PREPOSITIONS = _words("for from to by on in into of as at via")
NAMING_NOUNS = _words("""
    named called name user username account owner role group tenant customer client host hostname
    server node peer domain region zone cluster service app application package module plugin
    process thread worker job task queue topic channel database schema table column index key
    bucket volume device interface file directory folder container pod namespace class method type
""")

DAYS = _words("monday tuesday wednesday thursday friday saturday sunday")
MONTHS = _words("january february april june july august september october november december")
# These are also ordinary words or names, so they count only as part of a date.
DATE_PARTS = _words("""
    mon tue tues wed thu thur thurs fri sat sun jan feb mar march apr may jun jul aug sep sept oct
    nov dec am pm utc gmt
""")
UNITS = _words("""
    b kb mb gb tb kib mib gib tib byte bytes ns us µs ms s sec secs second seconds millisecond
    milliseconds min mins minute minutes h hour hours day days
""")
CONSTANTS = _words("true false null none nil undefined nan")
