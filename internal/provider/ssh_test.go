package provider_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"terraform-provider-dataload/internal/dev/testenv"
)

var tlsServers sync.Mutex

// holdTLSServers keeps other tests from meeting a certificate that this one has changed.
func (r *rig) holdTLSServers() {
	tlsServers.Lock()
	r.Cleanup(tlsServers.Unlock)
}

// sshLogin is the ssh attribute for the shared server, with a key in a variable.
func (r *rig) sshLogin(passphraseFrom string) string {
	server := testenv.SharedSSHServer(r.T)
	r.Env = append(r.Env, "SSH_KEY="+server.LockedKey, "SSH_PASSPHRASE="+testenv.SSHPassphrase)
	return fmt.Sprintf(`ssh = { host = "127.0.0.1", port = %d, user = %q, private_key_from = "env:SSH_KEY", `+
		`passphrase_from = %q, known_hosts = %q }`,
		server.Port, server.User, passphraseFrom, server.KnownHosts)
}

func TestThroughABastion(t *testing.T) {
	r, bastion := newRig(t), testenv.SharedSSHServer(t)
	r.holdTLSServers()
	postgres, mariaDB, ssh := testenv.TLSPostgres(t), testenv.TLSMariaDB(t), r.sshLogin("env:SSH_PASSPHRASE")
	r.must(postgres.Exec("create table tunnelled (id int primary key); insert into tunnelled values (1), (2)"))
	r.Env = append(r.Env, "KEY_PASSPHRASE="+testenv.KeyPassphrase)
	certified := func(server *testenv.TLSServer, host string) string {
		return login(server.URL(testenv.CertifiedUser, host,
			server.Verified()+"&"+server.Identified(server.EncryptedKey))) +
			`; key_passphrase_from = "env:KEY_PASSPHRASE"; ` + ssh
	}
	r.connect(certified(postgres, "localhost"), certified(mariaDB, "localhost"))
	r.configure("", table("t", `table = "public.tunnelled"; write_strategy = "replace"`),
		outputBlock("rows", "dataload_table.t.rows_loaded"),
		outputBlock("protection", "[dataload_connection.db.protection, dataload_connection.warehouse.protection]"))
	via := fmt.Sprintf("via ssh %s@%s", bastion.User, bastion.Address())
	r.wantText(r.plan(), "/shop "+via, "!plain text")
	r.applySaved()
	r.wantText(r.output("protection")+r.output("rows"),
		fmt.Sprintf(`["TLS, CA and host verified, %s","TLS, CA and host verified, %[1]s"]2`, via))

	r.registerODBC()
	throughODBC := func(host string) string {
		return login(postgres.URL("loader", host, postgres.Verified())) + "; odbc = {}; " + ssh
	}
	r.connect(throughODBC("localhost"), certified(mariaDB, "localhost"))
	r.must(postgres.Exec("insert into tunnelled values (3)"))
	r.wantText(r.apply(), "why 1 row is new", "rows = 1", "TLS, CA and host verified, "+via)
	postgres.Show(t, testenv.OtherHostCertificate)
	r.wantText(r.plan(), "held", `does not match host name "localhost"`)
	r.connect(certified(postgres, "localhost"), certified(mariaDB, "localhost"))
	r.wantError("plan", "url", "localhost")
	r.connect(strings.Replace(throughODBC("localhost"), fmt.Sprint(postgres.Port), "1", 1),
		certified(mariaDB, "localhost"))
	r.wantError("plan", "url", "The SSH host "+bastion.Address()+" cannot reach localhost:1")
}
