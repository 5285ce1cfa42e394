"""The PROV terms and reserved attributes that Curator gives a meaning to."""

KINDS = ("entity", "activity", "agent")

# Relation -> the PROV-JSON keys of its effect (source) and cause (target).
# Stores number the relations by position, so only append.
RELATIONS = {
    "wasGeneratedBy": ("prov:entity", "prov:activity"),
    "used": ("prov:activity", "prov:entity"),
    "wasInformedBy": ("prov:informed", "prov:informant"),
    "wasStartedBy": ("prov:activity", "prov:trigger"),
    "wasEndedBy": ("prov:activity", "prov:trigger"),
    "wasInvalidatedBy": ("prov:entity", "prov:activity"),
    "wasDerivedFrom": ("prov:generatedEntity", "prov:usedEntity"),
    "wasAttributedTo": ("prov:entity", "prov:agent"),
    "wasAssociatedWith": ("prov:activity", "prov:agent"),
    "actedOnBehalfOf": ("prov:delegate", "prov:responsible"),
    "wasInfluencedBy": ("prov:influencee", "prov:influencer"),
    "hadMember": ("prov:collection", "prov:entity"),
    "alternateOf": ("prov:alternate1", "prov:alternate2"),
    "specializationOf": ("prov:specificEntity", "prov:generalEntity"),
    "mentionOf": ("prov:specificEntity", "prov:generalEntity"),
}
ALL_RELATIONS = frozenset(RELATIONS)
LINEAGE_RELATIONS = ALL_RELATIONS - {"alternateOf", "specializationOf", "mentionOf"}
RELATIONS_TO_AGENTS = frozenset({"wasAttributedTo", "wasAssociatedWith", "actedOnBehalfOf"})
DATA_RELATIONS = LINEAGE_RELATIONS - RELATIONS_TO_AGENTS

LABEL = "prov:label"
TYPE = "prov:type"
TIME = "prov:time"
START_TIME = "prov:startTime"
END_TIME = "prov:endTime"

# PROV's formal arguments: each takes one value, a time or the id of another record.
TIME_ARGUMENTS = frozenset({TIME, START_TIME, END_TIME})
ID_ARGUMENTS = frozenset(key for ends in RELATIONS.values() for key in ends) | {
    "prov:bundle",
    "prov:ender",
    "prov:generation",
    "prov:plan",
    "prov:starter",
    "prov:usage",
}
ARGUMENTS = TIME_ARGUMENTS | ID_ARGUMENTS

STATUS = "curator:status"
EXCEPTION_TYPE = "curator:exception_type"
EXCEPTION_TEXT = "curator:exception_text"
# A failed step has its traceback, or else the id of the nested step that the exception came out of.
EXCEPTION_TRACEBACK = "curator:traceback"
RAISED_IN = "curator:raised_in"
PARENT = "curator:parent"
SERVICE = "curator:service"
HOST = "curator:host"
VERSION = "curator:version"
# The size of a file or a folder, in bytes.
SIZE = "curator:size"
UNREADABLE = "curator:unreadable"
# What a table looked like: its rows, its columns, and for a database file, its tables.
ROWS = "curator:rows"
COLUMNS = "curator:columns"
TABLES = "curator:tables"
# What a process ran: its source files, their commit, its packages and its environment.
CODE = "curator:code"
COMMIT = "curator:commit"
DIRTY = "curator:dirty"
PACKAGES = "curator:packages"
ENVIRONMENT = "curator:environment"
# The id of the key that the environment's digests were made with.
DIGESTED_WITH = "curator:digested_with"
# The variables that the code names, each with a file that does, or with IN_THE_COMMAND.
NAMED_VARIABLES = "curator:named_variables"
IN_THE_COMMAND = "(command)"
# A service's activity has a digest here, and the vertex `curator:runtime/DIGEST` has the above.
RUNTIME = "curator:runtime"
CHECKPOINT = "curator:checkpoint"
INFERRED = "curator:inferred"
# A status that no later exit replaces.
FINAL_STATUS = "curator:final_status"
# The keys by which log lines name an activity, and what the attempts at one task have in common.
KEY = "curator:key"
TASK = "curator:task"
# These two appear only in answers. ENCLOSED marks an edge from a step to one that encloses it.
# THROUGH marks an edge that leads past another generation of the entity that it names.
ENCLOSED = "curator:enclosed"
THROUGH = "curator:through"

# A program that `curator run` ran: its arguments, how it ended, and where its lines went.
COMMAND = "command"
EXIT_STATUS = "exit_status"
LOG_FILE = "curator:log_file"
# What `curator run` could not see of a command, and why.
UNWATCHED = "curator:unwatched"

# An OpenTelemetry span's kind, such as `server` or `consumer`.
SPAN_KIND = "curator:span_kind"

# The attribute for the URL of a client's call, and the exception type for a status of 500 or more.
HTTP_URL = "http.url"
HTTP_FAILURE = "HTTPStatus"
