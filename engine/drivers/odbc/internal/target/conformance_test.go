//go:build cgo

package target_test

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"log"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/drivers/odbc"
	"terraform-provider-dataload/engine/drivertest"
	"terraform-provider-dataload/internal/dev/loadtest"
	"terraform-provider-dataload/internal/dev/testenv"
)

// dsnVariable names a data source of the machine's for TestADataSource, which otherwise makes one for SQLite.
const dsnVariable = "DATALOAD_TEST_DSN"

func TestMain(m *testing.M) {
	if os.Getenv(dsnVariable) == "" {
		if err := declareSQLite(); err != nil {
			log.Fatal(err)
		}
	}
	testenv.Main(m)
}

func declareSQLite() error {
	dir, err := os.MkdirTemp("", "dataload-dsn-")
	if err != nil {
		return err
	}
	testenv.AtExit(func() { _ = os.RemoveAll(dir) })
	sources := filepath.Join(dir, "odbc.ini")
	text := fmt.Sprintf("[suite]\nDriver=%s\nDatabase=%s\nSyncPragma=OFF\nJournalMode=WAL\n",
		testenv.ODBCDrivers()["SQLite3"], filepath.Join(dir, "suite.db"))
	return cmp.Or(os.WriteFile(sources, []byte(text), 0o644), os.Setenv("ODBCINI", sources),
		os.Setenv(dsnVariable, "suite"))
}

// The warehouses' modes, each through a real driver.
const (
	withBoth         = "transactions and MERGE"
	withMerge        = "MERGE alone"
	withNeither      = "neither"
	withTransactions = "transactions alone"
)

var everyMode = []string{withBoth, withMerge, withNeither, withTransactions}

func newTarget(t *testing.T, mode string) loadtest.Database {
	switch mode {
	case withBoth:
		return testenv.ODBCDatabase{
			PostgresDatabase: testenv.NewPostgresDatabase(t), Driver: testenv.ODBCDrivers()["PostgreSQL Unicode"],
		}
	case withMerge:
		return testenv.ODBCDatabase{
			PostgresDatabase: testenv.NewPostgresDatabase(t),
			Driver:           testenv.FaultyODBCDriver(t, "PostgreSQL", "NO_TRANSACTIONS"),
		}
	case withNeither:
		return testenv.NewSQreamStandIn(t)
	}
	return testenv.SQLiteFile(filepath.Join(t.TempDir(), "wäre.db"))
}

var refusedBySQream = []string{
	" ", "2026-03-29 02:30:00.000001", "9999-12-31 23:59:59.999999", "2026-03-29 02:30:00.000001+05:45",
}

func TestEachMode(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{withBoth, withMerge, withNeither} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			database := newTarget(t, mode).(testenv.ODBCDatabase)
			runSuite(t, driver.Config{
				URL: database.URL(), Password: testenv.Password,
				ODBC: driver.ODBC{Enabled: true, Driver: database.Driver},
			})
		})
	}
}

func TestADataSource(t *testing.T) {
	t.Parallel()
	runSuite(t, driver.Config{ODBC: driver.ODBC{Enabled: true, DSN: os.Getenv(dsnVariable)}})
}

// runSuite gives each test a schema of its own, and drops it.
func runSuite(t *testing.T, config driver.Config) {
	database, err := odbc.Driver{}.Open(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = database.Close() })
	warehouse, err := database.Abilities().Warehouse(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	// schemas has the name for each test's settings, which a logger of its own tells apart.
	var schemas sync.Map
	target := drivertest.Target{
		Driver: odbc.Driver{}, Quick: true,
		Schema: func(config driver.Config) string { name, _ := schemas.Load(config); return name.(string) },
	}
	target.New = func(t *testing.T) driver.Config {
		own := config
		own.Logger = slog.New(slog.DiscardHandler)
		schema := "dataload_test_" + strings.ToLower(rand.Text()[:10])
		schemas.Store(own, schema)
		t.Cleanup(func() { dropSchema(context.WithoutCancel(t.Context()), t, warehouse, schema) })
		return own
	}
	if warehouse.Dialect().Product == "SQreamDB" {
		target.Refuses = refusedBySQream
	}
	drivertest.RunTarget(t, target)
}

func dropSchema(ctx context.Context, t *testing.T, warehouse driver.Warehouse, schema string) {
	link, err := warehouse.Link(ctx, "suite")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = link.Close() }()
	tables, err := link.Tables(ctx, schema)
	for _, table := range tables {
		err = cmp.Or(err, link.Drop(ctx, driver.Name{Schema: schema, Table: table}))
	}
	if err == nil && len(tables) > 0 && warehouse.Dialect().Product != "SQLite" {
		_, err = link.Exec(ctx, driver.Statement{Verb: "DROP SCHEMA", Table: warehouse.Dialect().Quote(schema)})
	}
	if err != nil {
		t.Error(err)
	}
}
