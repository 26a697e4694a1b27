#!/usr/bin/env bash
# require.sh PACKAGE...: installs the Debian packages that are missing. On other systems it names them.
set -euo pipefail

# Node.js often comes from elsewhere, and Debian's packages conflict with such copies.
is_present() {
    case $1 in
        nodejs) command -v node ;;
        npm | cmake) command -v "$1" ;;
        *) dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>&1 | grep -x installed ;;
    esac >/dev/null
}

if ! command -v apt-get >/dev/null; then
    echo "If a step fails, install your system's equivalents of these Debian packages: $*" >&2
    exit 0
fi
missing=()
for package in "$@"; do
    is_present "$package" || missing+=("$package")
done
((${#missing[@]})) || exit 0

as_root=()
((EUID == 0)) || as_root=(sudo)
echo "These Debian packages are missing, and will now be installed with ${as_root[*]/%/ }apt-get:" >&2
printf '  %s\n' "${missing[@]}" >&2
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
