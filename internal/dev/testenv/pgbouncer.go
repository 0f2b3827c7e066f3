package testenv

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// NewPgBouncer starts a PgBouncer before a database's server, and returns the database as reached through that. It
// pools by transaction, unless a setting of the form name=value says otherwise.
func NewPgBouncer(t testing.TB, database PostgresDatabase, settings ...string) PostgresDatabase {
	t.Helper()
	d := made(t, func() (daemon, error) { return newDaemonAs("nobody") })
	t.Cleanup(d.Stop)
	pooled := PostgresDatabase{Port: made(t, FreePort), Name: database.Name}
	program := made(t, func() (string, error) { return Program("pgbouncer") })
	err := d.write(map[string]string{
		"users": `"loader" "` + Password + `"`,
		"pgbouncer.ini": fmt.Sprintf("[databases]\n* = host=127.0.0.1 port=%d\n[pgbouncer]\nlisten_addr=127.0.0.1\n"+
			"listen_port=%d\nunix_socket_dir=\nauth_type=md5\nauth_file=users\npool_mode=transaction\n%s\n",
			database.Port, pooled.Port, strings.Join(settings, "\n")),
	})
	// The server's account may be unable to enter the repository, so it gets copies of what was unpacked there.
	libraries := filepath.Join(Tools(), "debian/usr/lib", multiarch())
	if err == nil {
		own := slices.Concat(sure(filepath.Glob(libraries+"/libcares*")), sure(filepath.Glob(libraries+"/libevent*")))
		err = exec.Command("cp", append(own, program, d.dir)...).Run()
	}
	if err == nil {
		err = d.serve(func() error { return pooled.Exec("SELECT") },
			"env", "LD_LIBRARY_PATH="+d.dir+":"+libraries, "./pgbouncer", "pgbouncer.ini")
	}
	if err != nil {
		t.Fatal(err)
	}
	return pooled
}
