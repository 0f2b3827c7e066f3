package testenv

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

// Password is that of every server's user. PasswordVariable holds it for Terraform.
const (
	Password         = "s3cret p@ss;{word"
	PasswordVariable = "SHOP_PASSWORD"
)

// Postgres is a throwaway server on loopback, whose superuser is "loader".
type Postgres struct {
	Port int

	daemon
	// programs is the folder of the server's programs, and empty for Debian's.
	programs  string
	settings  []string
	databases atomic.Int64
}

// StartPostgres makes a cluster and starts it. The caller must Stop it.
func StartPostgres() (*Postgres, error) { return StartPostgresWith() }

// LogicalSettings let a server's changes be read from its WAL.
var LogicalSettings = []string{"wal_level=logical", "max_replication_slots=100", "max_wal_senders=50"}

// StartPostgresWith takes settings of the form name=value. The server is Debian's, unless the environment has
// DATALOAD_POSTGRES=newest.
func StartPostgresWith(settings ...string) (*Postgres, error) {
	if os.Getenv("DATALOAD_POSTGRES") == "newest" {
		return startPrimary(newestPrograms(), settings)
	}
	return startPrimary("", settings)
}

// newestPrograms follows links, since the server's account may be unable to enter the repository.
func newestPrograms() string {
	folder := filepath.Join(Tools(), "postgres", "bin")
	resolved, _ := filepath.EvalSymlinks(folder)
	return cmp.Or(resolved, folder)
}

func startPrimary(programs string, settings []string) (*Postgres, error) {
	return startPostgres(programs, settings, func(p *Postgres) error {
		if err := p.write(map[string]string{"password": Password}); err != nil {
			return err
		}
		// SCRAM's hashing would take most of the time of the tests that connect thousands of times.
		return p.run(p.program("initdb"), "--pgdata=data", "--username=loader", "--pwfile=password",
			"--auth=md5", "--encoding=UTF8", "--locale=C", "--no-sync")
	})
}

// StartStandby starts a read-only copy that follows the server. The caller must Stop it.
func (p *Postgres) StartStandby() (*Postgres, error) {
	return startPostgres(p.programs, p.settings, func(standby *Postgres) error {
		primary := fmt.Sprintf("host=127.0.0.1 port=%d user=loader password='%s'", p.Port, Password)
		return standby.run(p.program("pg_basebackup"), "--pgdata=data", "--dbname="+primary, "--write-recovery-conf",
			"--checkpoint=fast", "--no-sync")
	})
}

func (p *Postgres) program(name string) string { return filepath.Join(p.programs, name) }

func startPostgres(programs string, settings []string, makeCluster func(*Postgres) error) (*Postgres, error) {
	d, err := newDaemonAs("nobody")
	if err != nil {
		return nil, err
	}
	p := &Postgres{daemon: d, programs: programs, settings: settings}
	if p.Port, err = FreePort(); err == nil {
		err = makeCluster(p)
	}
	if err == nil {
		err = p.Resume()
	}
	if err != nil {
		p.Stop()
		return nil, err
	}
	return p, nil
}

// Resume starts a server that was halted.
func (p *Postgres) Resume() error {
	arguments := []string{"-D", "data", "-p", strconv.Itoa(p.Port), "-h", "127.0.0.1", "-k", p.dir}
	for _, setting := range append([]string{"fsync=off", "max_connections=200", "max_wal_size=2GB", "timezone=UTC"},
		p.settings...) {
		arguments = append(arguments, "-c", setting)
	}
	return p.serve(func() error { return p.Database("postgres").Exec("SELECT") }, p.program("postgres"), arguments...)
}

// Halt ends every session and the server, and keeps the data.
func (p *Postgres) Halt() { p.end(syscall.SIGINT) }

// Stop ends the server and removes its data.
func (p *Postgres) Stop() {
	p.Halt()
	p.daemon.Stop()
}

// Database names one of the server's databases.
func (p *Postgres) Database(name string) PostgresDatabase {
	return PostgresDatabase{Port: p.Port, Name: name}
}

// NewDatabase makes an empty database.
func (p *Postgres) NewDatabase() (PostgresDatabase, error) {
	database := p.Database(fmt.Sprintf("db%d", p.databases.Add(1)))
	return database, p.Database("postgres").Exec("CREATE DATABASE " + database.Name)
}

var (
	sharedPostgres = shared(StartPostgres)
	sharedNewest   = shared(func() (*Postgres, error) { return startPrimary(newestPrograms(), nil) })
	sharedLogical  = shared(func() (*Postgres, error) { return StartPostgresWith(LogicalSettings...) })
)

// NewPostgresDatabase makes an empty database, on a server that starts when it is first needed.
func NewPostgresDatabase(t testing.TB) PostgresDatabase {
	t.Helper()
	return made(t, sharedPostgres).databaseFor(t)
}

// NewNewestPostgresDatabase is NewPostgresDatabase on the newest version that is tested.
func NewNewestPostgresDatabase(t testing.TB) PostgresDatabase {
	t.Helper()
	return made(t, sharedNewest).databaseFor(t)
}

// NewLogicalDatabase is NewPostgresDatabase on a server with the LogicalSettings, whose WAL no target fills.
func NewLogicalDatabase(t testing.TB) PostgresDatabase {
	t.Helper()
	return made(t, sharedLogical).databaseFor(t)
}

func (p *Postgres) databaseFor(t testing.TB) PostgresDatabase {
	t.Helper()
	database := made(t, p.NewDatabase)
	t.Cleanup(func() { _ = p.Database("postgres").Exec("DROP DATABASE " + database.Name + " (FORCE)") })
	return database
}

// PostgresDatabase runs statements, each call on a connection of its own.
type PostgresDatabase struct {
	Port int
	Name string
}

// URL holds no password.
func (d PostgresDatabase) URL() string {
	return fmt.Sprintf("postgres://loader@127.0.0.1:%d/%s?sslmode=disable", d.Port, d.Name)
}

// Connect opens a session that the caller must close.
func (d PostgresDatabase) Connect() (*pgconn.PgConn, error) {
	config, err := pgconn.ParseConfig(d.URL())
	if err != nil {
		return nil, err
	}
	config.Password = Password
	return pgconn.ConnectConfig(context.Background(), config)
}

// Exec runs statements in one transaction.
func (d PostgresDatabase) Exec(statements string) error {
	_, err := d.Query(statements)
	return err
}

// Query returns the last statement's rows, their values joined by "|".
func (d PostgresDatabase) Query(statements string) (rows []string, err error) {
	conn, err := d.Connect()
	if err != nil {
		return nil, err
	}
	defer func() { _ = conn.Close(context.Background()) }()
	results, err := conn.Exec(context.Background(), statements).ReadAll()
	if err != nil || len(results) == 0 {
		return nil, err
	}
	for _, row := range results[len(results)-1].Rows {
		values := make([]string, len(row))
		for i, value := range row {
			if values[i] = string(value); value == nil {
				values[i] = null
			}
		}
		rows = append(rows, joined(values))
	}
	return rows, nil
}
