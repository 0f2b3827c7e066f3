package postgres

import (
	"github.com/jackc/pgx/v5/pgconn"

	"terraform-provider-dataload/engine/driver"
)

// redshiftVersion is the one that Amazon Redshift has always given.
const redshiftVersion = "8.0.2"

// checkProduct refuses, by its greeting, a database that has Postgres's protocol and not its COPY or its catalog.
func checkProduct(conn *pgconn.PgConn) error {
	var name, way string
	switch {
	case conn.ParameterStatus("crdb_version") != "":
		name, way = "CockroachDB", "write its tables to CSV files with EXPORT, and load those"
	case conn.ParameterStatus("server_version") == redshiftVersion:
		name, way = "Amazon Redshift", "add an odbc block that names Amazon's ODBC driver"
	default:
		return nil
	}
	return &driver.Error{
		Attribute: "url", What: "The server is " + name + ", which the Postgres driver cannot use",
		Why: "The driver needs Postgres's own binary COPY and system catalog.",
		Fix: "To read from it, " + way + ". It cannot be a target.",
	}
}
