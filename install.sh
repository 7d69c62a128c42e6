#!/bin/sh
# Installs memo for this user. All work starts on the last line, so a cut-off download does nothing.
set -eu

usage() {
    cat <<'END'
From a checkout:  sh install.sh
From a server:    curl -fsSL URL/install.sh | sh -s -- URL
To remove it:     sh install.sh --uninstall    (the notes stay)

URL is the folder that serves install.sh and memo; one that names a tag pins the version.
PYTHON chooses the interpreter, and MEMO_BIN the folder for the link (~/.local/bin).
END
}

fail() {
    printf 'install.sh: %s\n' "$1" >&2
    exit 1
}

quoted() {
    printf "'%s'" "$(printf '%s' "$1" | sed "s/'/'\"'\"'/g")"
}

# The real interpreter: a pyenv shim adds 100 ms to every call, and a virtual environment may be deleted.
find_python() {
    python=$("${PYTHON:-python3}" -c 'import os, sys
base = os.path.join(sys.base_exec_prefix, "bin", "python%d.%d" % sys.version_info[:2])
is_virtual = sys.prefix != sys.base_prefix and os.path.exists(base)
if sys.version_info >= (3, 9): print(base if is_virtual else sys.executable)' </dev/null 2>/dev/null) || python=
    [ -n "$python" ] || fail "memo needs Python 3.9 or later. Install it, or set PYTHON to its path."
}

check_source() {
    case $source in
    "")
        source_file=$(dirname -- "$0")/memo
        if [ ! -f "$0" ] || [ ! -f "$source_file" ]; then
            fail "no memo beside this script. From a pipe, give the address: sh -s -- URL"
        fi
        return
        ;;
    https://*) protocols="=https" ;;
    http://*)
        printf '%s\n' "$source" | grep -Eq '^http://(localhost|127\.0\.0\.1|\[::1\])(:[0-9]+)?(/|$)' ||
            fail "plain HTTP is taken from this machine only. Use an https:// address."
        protocols="=http,https"
        ;;
    *) fail "$source is not an https:// address. See: sh install.sh --help" ;;
    esac
    command -v curl >/dev/null || fail "curl is needed to download memo."
}

fetch() {
    if [ -z "$source" ]; then
        cp -- "$source_file" "$1"
    else
        curl -fsSL --proto "$protocols" --proto-redir =https --max-time 120 -o "$1" "${source%/}/memo" </dev/null ||
            fail "could not download ${source%/}/memo. Nothing was changed."
    fi
    [ "$(tail -n 1 "$1" | tr -d '\r')" = "    sys.exit(main())" ] ||
        fail "what came is not the whole of memo. Nothing was changed."
}

# Both sh and Python can run this: sh reads as far as the exec, which Python takes for a string.
write_launcher() {
    cat >"$1" <<END
#!/bin/sh
''':'
python=$(quoted "$python")
[ -x "\$python" ] || {
    python=python3
    python3 -c 'import sys; sys.exit(sys.version_info < (3, 9))' </dev/null 2>/dev/null ||
        { echo "memo's Python is gone, and python3 is not 3.9 or later. Run install.sh again." >&2; exit 1; }
}
exec "\$python" -IS "\$0" "\$@"
'''
import gc, os, sys
gc.disable()  # collecting would add a tenth to the time that loading memo takes
sys.path.insert(0, os.path.join(os.path.dirname(os.path.realpath(__file__)), "lib"))
from memo import main
os._exit(main())  # main has flushed its output, and tearing Python down takes time
END
    chmod 755 "$1"
}

install_tool() {
    (umask 077 && mkdir -p "$root/lib")
    stage=$(mktemp -d "$root/.install.XXXXXX")
    trap 'rm -rf "$stage"' EXIT
    trap 'exit 1' INT TERM HUP
    mkdir "$stage/lib"
    fetch "$stage/lib/memo.py"
    write_launcher "$stage/memo"
    version=$("$stage/memo" --version </dev/null 2>&1) || fail "the new memo does not run. Nothing was changed."
    rm -rf "$root/lib/__pycache__"
    mv -f "$stage/lib/memo.py" "$root/lib/memo.py"
    mv -f "$stage/memo" "$tool"
    # This first run also leaves the bytecode, which a sandboxed agent could not write.
    report=$("$tool" --global init </dev/null 2>&1) || fail "$version is at $tool, but init failed: $report"
    printf 'Installed %s at %s\n' "$version" "$tool"
}

is_our_link() {
    [ -L "$link" ] && [ "$(readlink "$link")" = "$tool" ]
}

link_tool() {
    case $(readlink "$link" || true) in
    # From the home folder that this one is a copy of. In another folder, the link may be another user's.
    */.optmem/memo) [ -n "${MEMO_BIN:-}" ] || is_our_link || rm -f "$link" ;;
    esac
    if ! is_our_link && { [ -e "$link" ] || [ -L "$link" ]; }; then
        printf '%s is taken, and was left alone. Call memo by its full path.\n' "$link"
    elif is_our_link || { mkdir -p "$bin" && ln -s "$tool" "$link"; }; then
        case :$PATH: in
        *:"$bin":* | *:"$bin"/:*) printf 'Linked it as %s\n' "$link" ;;
        *) printf 'Linked it as %s, but that folder is not on your PATH.\n' "$link" ;;
        esac
    fi
}

# Also on a first install, as pip's memo may have made set-ups.
upgrade_set_ups() {
    report=$("$tool" setup --upgrade </dev/null 2>&1) || report="$report
Some of that is left to do by hand: see above."
    [ "$report" = "Nothing to change." ] || printf '%s\n' "$report"
}

uninstall() {
    # First, or agents would go on calling a file that is gone.
    if [ -f "$root/lib/memo.py" ] && [ -x "$tool" ]; then
        "$tool" --version </dev/null >/dev/null 2>&1 ||
            fail "memo does not run, so it can't undo its set-ups. Install it again, and then uninstall."
        "$tool" setup all --remove </dev/null || fail "memo stays until those lines are gone, as they still call it."
    fi
    if is_our_link; then rm -f "$link"; fi
    rm -rf "$root/lib/__pycache__"
    rm -f "$tool" "$root/lib/memo.py"
    rmdir "$root/lib" 2>/dev/null || true
    printf 'Removed memo. Your notes are still in %s\n' "$root"
}

this_script() {
    if [ -z "$source" ]; then
        printf 'sh %s' "$(quoted "$(cd "$(dirname -- "$0")" && pwd)/install.sh")"
    else
        printf 'curl -fsSL %s | sh -s --' "$(quoted "${source%/}/install.sh")"
    fi
}

main() {
    root=${HOME:?}/.optmem
    tool=$root/memo
    bin=${MEMO_BIN:-$HOME/.local/bin}
    link=$bin/memo
    source=${1:-}
    [ $# -le 1 ] || fail "too many arguments. See: sh install.sh --help"
    case $source in
    -h | --help) usage ;;
    --uninstall) uninstall ;;
    *)
        find_python
        check_source
        is_update=
        if [ -f "$root/lib/memo.py" ]; then is_update=yes; fi
        install_tool
        link_tool
        upgrade_set_ups
        if [ -z "$is_update" ]; then
            printf 'To remove it and keep the notes: %s --uninstall\n' "$(this_script)"
            printf 'Next, plug it into your agent: %s setup\n' "$(quoted "$tool")"
        fi
        ;;
    esac
}

main "$@"
