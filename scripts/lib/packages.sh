# shellcheck shell=bash
# Installs the system packages that are missing.

apt_install() {
    local as_root=(env DEBIAN_FRONTEND=noninteractive)
    if ((EUID != 0)); then
        has sudo || fail "install these as root, then try again: apt-get install $*"
        as_root=(sudo "${as_root[@]}")
    fi
    say "Installing $*"
    "${as_root[@]}" apt-get -qq update || say "warning: could not refresh every package list"
    "${as_root[@]}" apt-get -qq -o DPkg::Lock::Timeout=300 install -y --no-install-recommends "$@"
}

# provide DESCRIPTION 'PACKAGE...' CHECK...: installs the Debian packages unless the check passes.
provide() {
    local description=$1 packages
    read -ra packages <<<"$2"
    shift 2
    if "$@"; then return; fi
    has apt-get || fail "$description is missing. Install it, then try again."
    # The rig's stdin and stdout carry its protocol, so apt gets neither.
    with_lock apt apt_install "${packages[@]}" </dev/null >&2
    hash -r
    "$@" || fail "$description is still missing after installing ${packages[*]}. Install it, then try again."
}

has_jdk() {
    has java && has javac && has keytool || return 1
    [[ $(java --version 2>/dev/null) =~ \ ([0-9]+) ]] && ((BASH_REMATCH[1] >= 17))
}

has_postgres() { compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || has initdb; }

has_python() { python3 -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 10))' 2>/dev/null; }

need_java() {
    local package=default-jdk-headless
    # Ubuntu 22.04's default is Java 11, which Kafka 4 does not run on.
    if grep -qs jammy /etc/os-release; then package=openjdk-17-jdk-headless; fi
    provide "A JDK (17 or newer)" "$package" has_jdk
    provide Maven maven has mvn
}

has_java_21() {
    local program
    for program in java /usr/lib/jvm/*/bin/java; do
        if [[ $("$program" -version 2>&1) =~ version\ \"([0-9]+) ]] && ((BASH_REMATCH[1] >= 21)); then return; fi
    done
    return 1
}

need_python() { provide "Python (3.10 or newer, with venv)" "python3 python3-venv" has_python; }

need_postgres() { provide "The PostgreSQL server" postgresql has_postgres; }

# From 1.21 on, Go itself fetches the release that a go.mod asks for. An older one can fetch it as a module.
need_go() {
    provide Go golang-go has go
    [[ $(go env GOVERSION) =~ ^go1\.([0-9]+) ]] && ((BASH_REMATCH[1] < 21)) || return 0
    local release root
    release=go$(sed -n 's/^go //p' "$CHECKOUT/benches/kadm/go.mod").$(go env GOOS)-$(go env GOARCH)
    root=$(go env GOMODCACHE)/golang.org/toolchain@v0.0.1-$release
    (cd / && go mod download "golang.org/toolchain@v0.0.1-$release")
    chmod -R +x "$root/bin" "$root/pkg/tool"
    PATH=$root/bin:$PATH
}

need_curl() { provide curl curl has curl; }

need_openssl() { provide OpenSSL openssl has openssl; }

need_nginx() { provide nginx nginx has_server nginx; }

# Debian keeps servers in /usr/sbin, which only root has on its path.
has_server() { has "$1" || [[ -x /usr/sbin/$1 ]]; }

has_kerberos() { has_server krb5kdc && has_server kadmin.local && has kinit; }

need_kerberos() {
    provide "MIT Kerberos, with its KDC" "krb5-kdc krb5-admin-server krb5-user" has_kerberos
}

has_slapd() { has_server slapd && has ldapadd; }

need_slapd() { provide OpenLDAP "slapd ldap-utils" has_slapd; }

need_pgbouncer() { provide PgBouncer pgbouncer has_server pgbouncer; }

has_alertmanager() { has prometheus-alertmanager || has alertmanager; }

need_prometheus() {
    provide "Prometheus, with promtool" prometheus has promtool
    provide Alertmanager prometheus-alertmanager has_alertmanager
}

install_node_modules() {
    cd "$CHECKOUT/tests/browser" || return
    # npm writes this file last, so an install that was cut short is done again.
    if [[ package-lock.json -nt node_modules/.package-lock.json ]]; then npm ci; fi
}

need_node_modules() {
    provide Node.js nodejs has node
    provide npm npm has npm
    with_lock npm install_node_modules </dev/null >&2
}

need_browser_tools() {
    provide Chromium chromium has chromium
    need_node_modules
}

HELM_FROM_CONDA=4.2.0
HELM_FROM_GO=4.2.4

install_helm() {
    local folder=$1
    if [[ -e $folder/installed ]]; then return; fi
    say "Installing Helm"
    rm -rf "$folder"
    if has micromamba; then
        micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge \
            "kubernetes-helm=$HELM_FROM_CONDA"
    else
        need_go
        GOBIN=$folder/bin GOTOOLCHAIN=auto go install "helm.sh/helm/v4/cmd/helm@v$HELM_FROM_GO"
    fi
    touch "$folder/installed"
}

need_helm() {
    if has helm; then return; fi
    local folder=$CACHE/helm/$HELM_FROM_CONDA-$HELM_FROM_GO
    with_lock helm install_helm "$folder" </dev/null >&2
    PATH=$folder/bin:$PATH
}
