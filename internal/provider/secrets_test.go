package provider_test

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-dataload/internal/dev/testenv"
)

// secretSet is the secrets of one run, by the name of their variable, file and entry of secrets.
type secretSet map[string]string

// everyLogin has each kind of connection, and gives each kind of secret in each way.
func (r *rig) everyLogin() (logins map[string]string, secrets secretSet) {
	postgres, mariaDB, bastion := testenv.TLSPostgres(r.T), testenv.TLSMariaDB(r.T), testenv.SharedSSHServer(r.T)
	s3, azure := testenv.NewBucket(r.T, testenv.S3), testenv.NewBucket(r.T, testenv.Azure)
	inURL := func(address string) string {
		return strings.Replace(address, "loader@", url.UserPassword("loader", testenv.Password).String()+"@", 1)
	}
	certified := func(server *testenv.TLSServer) string {
		return server.URL(testenv.CertifiedUser, "localhost",
			server.Verified()+"&"+server.Identified(server.EncryptedKey))
	}
	connectionString := fmt.Sprintf("Driver={PostgreSQL Unicode};Server=127.0.0.1;Port=%d;Database=%s;UID=loader",
		r.source.Port, r.source.Name)
	secrets = secretSet{
		"password": testenv.Password, "passphrase": testenv.KeyPassphrase, "ssh_key": bastion.LockedKey,
		"ssh_passphrase": testenv.SSHPassphrase,
		"postgres_url":   inURL(r.source.URL()), "mariadb_url": inURL(mariaDB.URL("loader", "127.0.0.1", "")),
		"certified_url": certified(postgres) + "&password=" + url.PathEscape(testenv.Password) + "&sslpassword=" +
			strings.ReplaceAll(url.QueryEscape(testenv.KeyPassphrase), "+", "%20"),
		"odbc": connectionString + ";PWD={" + testenv.Password + "}", "s3_key": s3.Secret,
		"azure_key": azure.Secret, "sas": testenv.AzureSAS("rl"),
	}
	secrets["certified_url"] = strings.ReplaceAll(secrets["certified_url"], ";", "%3B")
	logins = map[string]string{}
	for _, way := range []string{"env:", "file:secrets/", "secret:"} {
		for kind, attributes := range map[string]string{
			"postgres": fmt.Sprintf(`url = %q; password_from = "@password"; key_passphrase_from = "@passphrase"`,
				certified(postgres)),
			"mariadb": fmt.Sprintf(`url = %q; password_from = "@password"; key_passphrase_from = "@passphrase"`,
				certified(mariaDB)),
			"odbc":        fmt.Sprintf(`url = %q; password_from = "@password"; odbc = {}`, r.source.URL()),
			"odbc_string": `odbc = { connection_string_from = "@odbc" }`,
			"url":         `url_from = "@postgres_url"`, "mariadb_url": `url_from = "@mariadb_url"`,
			"certified_url": `url_from = "@certified_url"`,
			"ssh": fmt.Sprintf(`url = %q; password_from = "@password"; ssh = { host = "127.0.0.1", port = %d, `+
				`user = %q, known_hosts = %q, private_key_from = "@ssh_key", passphrase_from = "@ssh_passphrase" }`,
				r.source.URL(), bastion.Port, bastion.User, bastion.KnownHosts),
			"s3":    fmt.Sprintf(`url = %q; user = %q; password_from = "@s3_key"`, s3.URL(), s3.User),
			"azure": fmt.Sprintf(`url = %q; user = %q; password_from = "@azure_key"`, azure.URL(), azure.User),
			"sas":   fmt.Sprintf(`url = %q; user = %q; token_from = "@sas"`, azure.URL(), azure.User),
		} {
			logins[kind+"_"+way[:3]] = strings.ReplaceAll(attributes, `"@`, `"`+way)
		}
	}
	return logins, secrets
}

func (r *rig) giveSecrets(secrets secretSet) {
	r.must(os.MkdirAll(r.path("secrets"), 0o700))
	var variables, entries string
	for name, value := range secrets {
		r.must(r.Write("secrets/"+name, value+"\r\n"))
		r.Env = append(r.Env, name+"="+value, "TF_VAR_"+name+"="+value)
		variables += fmt.Sprintf("variable %q {\nephemeral = true\nsensitive = true\n}\n", name)
		entries += fmt.Sprintf("%s = var.%[1]s\n", name)
	}
	r.must(r.Write("provider.tf", variables+"provider \"dataload\" {\nsecrets = {\n"+entries+"}\n}"))
}

// everythingKept is every file of the workspace, the parts of its saved plan, and the history.
func (r *rig) everythingKept() map[string]string {
	texts := map[string]string{}
	entries, err := os.ReadDir(r.Dir)
	r.must(err)
	for _, entry := range entries {
		if !entry.IsDir() {
			texts[entry.Name()] = r.read(entry.Name())
		}
	}
	saved, err := zip.OpenReader(r.path("saved.plan"))
	r.must(err)
	defer func() { _ = saved.Close() }()
	for _, file := range saved.File {
		content, _ := fs.ReadFile(saved, file.Name)
		texts[filepath.Join("saved.plan", file.Name)] = string(content)
	}
	history, err := r.target.Query("from raw._dataload_loads")
	r.must(err)
	texts["the history"] = strings.Join(history, "\n")
	return texts
}

func TestNoSecretIsKeptOrShown(t *testing.T) {
	r := newRig(t)
	r.holdTLSServers()
	r.registerODBC()
	r.Env = append(r.Env, "TF_LOG=trace", "TF_LOG_PATH=trace.log")
	logins, secrets := r.everyLogin()
	var connections string
	for name, attributes := range logins {
		connections += block("connection", name, attributes)
	}
	r.must(r.Write("every.tf", connections))
	r.giveSecrets(secrets)
	r.connect(logins["url_sec"], `url = "duckdb://warehouse.duckdb"`)
	r.sql("create table t (v numeric(4,1)); insert into t values (1)")
	r.load("")
	output := r.plan() + r.applySaved()
	r.wantRows("select v from raw.shop__t", "1.0")
	r.sql("insert into t values ('NaN')")
	output += r.plan()
	failure, _ := r.Workspace.Run("apply", "saved.plan")
	r.wantText(failure, "NaN")
	output += failure
	kept := r.everythingKept()

	// No SQL Server can be had, so that kind only ever fails.
	r.must(r.Write("sqlserver.tf",
		block("connection", "sqlserver",
			fmt.Sprintf(`url = "sqlserver://loader@127.0.0.1:%d"; password_from = "env:password"`, r.source.Port))))
	signature, _ := url.ParseQuery(secrets["sas"])
	marks := []string{
		"s3cret", "k3y", strings.Split(secrets["ssh_key"], "\n")[3], secrets["s3_key"][4:], secrets["azure_key"][4:],
		url.QueryEscape(signature.Get("sig"))[:20],
	}
	wrongPasswords, wrongPassphrases := maps.Clone(secrets), maps.Clone(secrets)
	for name, value := range secrets {
		wrongPasswords[name] = strings.NewReplacer("s3cret p", "s3cret q", "s3cret%20p", "s3cret%20q", "sig=",
			"sig=AAAA").Replace(value)
		wrongPassphrases[name] = strings.NewReplacer("k3y", "k3y2", "s3cret ssh", "s3cret shh").Replace(value)
	}
	wrongPasswords["s3_key"], wrongPasswords["azure_key"] = "AAAA"+secrets["s3_key"][4:],
		"AAAA"+secrets["azure_key"][4:]
	for failures, wrong := range map[int]secretSet{len(logins) + 2: wrongPasswords, 4*3 + 1: wrongPassphrases} {
		r.giveSecrets(wrong)
		// Connections that have been applied only hold their tables, and with no state they fail.
		held, _ := r.Workspace.Run("apply", "-auto-approve", "-json")
		output += held
		failure, _ := r.Workspace.Run("plan", "-state=none.tfstate")
		if output += failure; strings.Count(failure, "with dataload_connection.") != failures {
			t.Fatalf("want %d connections to fail:\n%s", failures, failure)
		}
	}
	kept["the output"], kept["trace.log"] = output, r.read("trace.log")
	r.wantText(kept["trace.log"], "provider.terraform-provider-dataload")
	for name, text := range kept {
		for _, mark := range marks {
			if at := strings.Index(text, mark); at >= 0 {
				t.Errorf("%s holds a secret: %s", name, text[max(0, at-200):at+len(mark)])
			}
		}
	}
}

func TestAPasswordInAURLMayHaveABareAt(t *testing.T) {
	r := newRig(t)
	user := "bare_" + r.source.Name
	r.sql("create user " + user + " password 'first@second'")
	r.Env = append(r.Env, "SHOP_URL="+strings.Replace(r.source.URL(), "loader@", user+":first@second@", 1))
	r.connect(`url_from = "env:SHOP_URL"`, `url = "duckdb://warehouse.duckdb"`)
	r.wantText(r.apply(), "2 added", "!second")
}
