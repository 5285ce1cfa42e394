"""Which environment variables are settings, and the digests that stand for their values."""

import hmac
import re

from curator.emit.runtime.digest_key import digest_key

_DIGEST_LENGTH = 10

# Kubernetes sets these for every service in the namespace.
_SERVICE_LINK = r"\w+_SERVICE_(?:HOST|PORT(?:_\w+)?)|\w+_PORT_\d+_(?:TCP|UDP|SCTP)(?:_\w+)?"
# By who sets them, the names of the variables that describe a session or a process.
_NOT_SETTINGS = {
    "shells": r"_ __\w+ SHLVL PWD OLDPWD SHELL SHELLOPTS BASHOPTS BASH_.+ ZSH\w* PS[0-4] OPTIND "
    r"PROMPT_COMMAND HIST(?:FILE|SIZE|FILESIZE|CONTROL|TIMEFORMAT) VIRTUAL_ENV_PROMPT DIRENV_\w+ "
    r"CONDA_(?:SHLVL|PROMPT_MODIFIER) UV_RUN_RECURSION_DEPTH",
    "logins and cron": r"HOME USER LOGNAME MAIL MAILTO MAILFROM HOSTNAME SUDO_\w+ MOTD_SHOWN "
    r"TMPDIR TMP TEMP XDG_\w+ DBUS_\w+ KRB5CCNAME GPG_(?:TTY|AGENT_INFO) XPC_\w+ SECURITYSESSIONID",
    "terminals": r"TERM TERM_(?:PROGRAM\w*|SESSION_ID) TERMCAP TERMINFO\w* COLORTERM COLORFGBG "
    r"COLUMNS LINES LS_COLORS LSCOLORS LESS(?:OPEN|CLOSE)? PAGER EDITOR VISUAL DISPLAY WINDOW "
    r"WINDOWID WAYLAND_DISPLAY XAUTHORITY SESSION_MANAGER TMUX\w* STY LC_TERMINAL\w* "
    r"(?:ITERM|KITTY|KONSOLE|ALACRITTY|WEZTERM|GNOME|VTE|VSCODE|WT|WSL)_\w+",
    "ssh": r"SSH_(?:CLIENT|CONNECTION|TTY|AUTH_SOCK|AGENT_PID|ASKPASS|ORIGINAL_COMMAND)",
    "systemd": r"INVOCATION_ID JOURNAL_STREAM SYSTEMD_\w+ NOTIFY_SOCKET MAINPID MANAGERPID\w* "
    r"LISTEN_(?:PID|FDS|FDNAMES) WATCHDOG_(?:PID|USEC) MEMORY_PRESSURE_\w+ "
    r"TRIGGER_(?:UNIT|PATH|TIMER_\w+)",
    "make and npm": r"MAKEFLAGS MAKELEVEL MAKEOVERRIDES MFLAGS MAKE_TERM(?:OUT|ERR) npm_\w+ "
    r"INIT_CWD",
    "containers": rf"{_SERVICE_LINK} KUBERNETES_\w+ (?:MY_|K8S_)?(?:POD_(?:NAME|IP|UID)|NODE_NAME) "
    r"ECS_(?:CONTAINER_METADATA|AGENT)_URI\w* AWS_CONTAINER_\w+ AWS_LAMBDA_LOG_STREAM_NAME "
    r"_X_AMZN_TRACE_ID CLOUD_RUN_(?:EXECUTION|TASK_ATTEMPT) DYNO",
    "CI and schedulers": r"CI (?:CI|GITHUB|GITLAB|RUNNER|ACTIONS|JENKINS|HUDSON|CIRCLE|TRAVIS)_\w+ "
    r"BUILDKITE\w* BUILD_(?:ID|NUMBER|TAG|URL|DISPLAY_NAME) EXECUTOR_NUMBER AIRFLOW_CTX_\w+ "
    r"GIT_(?:PREVIOUS_(?:SUCCESSFUL_)?)?COMMIT SLURMD?_\w+ PYTEST_(?:CURRENT_TEST|XDIST_\w+)",
    "Curator and tracers": r"CURATOR_\w+ TRACEPARENT TRACESTATE",
}

_is_no_setting = re.compile("|".join(" ".join(_NOT_SETTINGS.values()).split())).fullmatch
is_service_link = re.compile(_SERVICE_LINK).fullmatch


def is_setting(name: str) -> bool:
    """Return False for a variable that is set anew for each session or process."""
    return bool(name) and not _is_no_setting(name)


def keyed_digest(text: str | bytes) -> str:
    """Return a short HMAC, which shows that a value changed and cannot be used to guess it."""
    content = text.encode(errors="surrogatepass") if isinstance(text, str) else text
    return hmac.digest(digest_key(), content, "sha256").hex()[:_DIGEST_LENGTH]


def key_id() -> str:
    """Return a public name for the key. Digests can be compared only if this is the same."""
    return keyed_digest(b"\0key id")
