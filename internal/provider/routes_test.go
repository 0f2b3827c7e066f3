package provider_test

import (
	"fmt"
	"strings"

	"terraform-provider-dataload/internal/dev/testenv"
)

// end is a database at one end of a case's load.
type end struct {
	// login holds the attributes of its connection.
	login, database string
	exec            func(statements string) error
}

// origin is a way to reach a kind of source.
type origin struct {
	name, table string
	odbc        bool
	open        func(*rig) end
}

func login(address string) string {
	return fmt.Sprintf(`url = %q; password_from = "env:%s"`, address, testenv.PasswordVariable)
}

func postgresSource(r *rig) end {
	return end{login: r.sourceLogin(), database: r.source.Name, exec: r.source.Exec}
}

func mysqlEnd(flavor testenv.Flavor) func(*rig) end {
	return func(r *rig) end {
		database := testenv.NewMySQLDatabase(r.T, flavor)
		return end{login: login(database.URL()), database: database.Name, exec: database.Exec}
	}
}

func sqliteSource(r *rig) end {
	file := testenv.SQLiteFile(r.path("shop.db"))
	return end{login: fmt.Sprintf("odbc = { connection_string = %q }", file.ConnectionString()), exec: file.Exec}
}

// origins lists the ways by which a case's source is reached. The case runs once for each.
var origins = map[string][]origin{
	"postgres": {{name: "native", table: "public.t", open: postgresSource}},
	"psqlodbc": {{name: "psqlODBC", table: "public.t", odbc: true, open: postgresSource}},
	"mariadb": {
		{name: "MariaDB", table: "t", open: mysqlEnd(testenv.MariaDBFlavor)},
		{name: "MariaDB ODBC", table: "t", odbc: true, open: mysqlEnd(testenv.MariaDBFlavor)},
		{name: "MySQL ODBC", table: "t", odbc: true, open: mysqlEnd(testenv.MySQLFlavor)},
	},
	"sqlite": {{name: "SQLite ODBC", table: "t", odbc: true, open: sqliteSource}},
}

func (o origin) connect(r *rig) end {
	source := o.open(r)
	if o.odbc {
		r.registerODBC()
		if !strings.Contains(source.login, "odbc") {
			source.login += "; odbc = {}"
		}
	}
	return source
}

func (r *rig) registerODBC() {
	environment, err := testenv.RegisterODBC(r.TempDir(), testenv.ODBCDrivers())
	r.must(err)
	r.Env = append(r.Env, environment...)
}

// settings states for ODBC what a native driver would default to.
func (o origin) settings(config string, hasPrimaryKey bool) string {
	switch {
	case !o.odbc || strings.Contains(config, "write_strategy"):
	case !strings.Contains(config, "cursor_column"):
		config += `; write_strategy = "replace"`
	case hasPrimaryKey:
		config += `; write_strategy = "merge"; unique_key = ["{primary_key}"]`
	default:
		config += `; write_strategy = "delete_insert"`
	}
	if strings.HasPrefix(config, "table =") {
		return config
	}
	return fmt.Sprintf("table = %q; %s", o.table, config)
}

// loadInto makes the checks query a new target of that kind, and returns its connection's attributes.
func (r *rig) loadInto(kind string) string {
	switch kind {
	case "":
		return `url = "duckdb://warehouse.duckdb"`
	case "postgres":
		r.warehouse = testenv.NewPostgresDatabase(r.T)
	case "sqream":
		database := testenv.NewSQreamStandIn(r.T)
		r.warehouse = database
		return fmt.Sprintf("%s; odbc = { driver = %q }", login(database.URL()), database.Driver)
	default:
		database := testenv.NewMySQLDatabase(r.T, testenv.Flavor(kind))
		r.warehouse, r.schema = database, database.Name
	}
	return login(r.warehouse.URL())
}
