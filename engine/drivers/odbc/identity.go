package odbc

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"path/filepath"
	"slices"
	"strings"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/drivers/internal/mysqltext"
	"terraform-provider-dataload/engine/drivers/internal/tsql"
	"terraform-provider-dataload/engine/drivers/odbc/internal/api"
)

// identifier asks a server which database it is. at is where the settings say that it is.
type identifier func(ctx context.Context, c *conn, at location) (driver.Identity, error)

// Identity implements driver.Abilities.Identity. Where there is a native driver too, the marks and the address are the
// same as its own.
func (d *database) Identity(ctx context.Context) (driver.Identity, error) {
	c, err := d.begin(ctx)
	if err != nil {
		return driver.Identity{}, err
	}
	identify := c.identify
	if identify == nil {
		identify = identifyBySettings
	}
	identity, err := identify(ctx, c, d.address.location())
	d.release(c, err)
	return identity, readError(ctx, err, "url")
}

// askIfAllowed runs a statement of one row. The row is nil if the server refuses it, which ends the transaction.
func (c *conn) askIfAllowed(ctx context.Context, sql string) ([]string, error) {
	rows, err := c.ask(ctx, sql)
	if isRefusal(err) {
		return nil, c.Rollback()
	}
	if len(rows) == 0 || err != nil {
		return nil, err
	}
	return rows[0], nil
}

// askOrElse runs a statement of one row, and a plainer one with the same columns if the server refuses that.
func (c *conn) askOrElse(ctx context.Context, sql, plainer string) ([]string, error) {
	if row, err := c.askIfAllowed(ctx, sql); row != nil || err != nil {
		return row, err
	}
	rows, err := c.ask(ctx, plainer)
	if err != nil {
		return nil, err
	}
	return rows[0], nil
}

func identifyBySettings(_ context.Context, c *conn, at location) (driver.Identity, error) {
	return driver.Identity{Label: cmp.Or(c.alias, c.Info(api.Product)) + " database", Address: at.String()}, nil
}

// identifySQLite has only the file's path to go by.
func identifySQLite(_ context.Context, _ *conn, at location) (driver.Identity, error) {
	path, err := filepath.Abs(at.database)
	return driver.Identity{Label: "SQLite database", Address: path}, err
}

// identifyPostgres takes the system identifier, which every standby has from its primary.
func identifyPostgres(ctx context.Context, c *conn, at location) (driver.Identity, error) {
	row, err := c.askOrElse(ctx, "SELECT current_database(), system_identifier::text FROM pg_control_system()",
		"SELECT current_database(), ''")
	if err != nil {
		return driver.Identity{}, err
	}
	name, cluster := row[0], row[1]
	server := at.server(usualPorts["postgres"])
	if strings.HasPrefix(at.host, "/") {
		server = filepath.Join(at.host, ".s.PGSQL."+cmp.Or(at.port, usualPorts["postgres"]))
	}
	identity := driver.Identity{Label: "Postgres database " + name, Address: server + "/" + name}
	if cluster != "" {
		identity.Label = fmt.Sprintf("database %s of Postgres cluster %s", name, cluster)
		identity.Marks, identity.Replicated = []string{"postgres:" + cluster + "/" + name}, true
	}
	return identity, nil
}

func identifyMySQL(ctx context.Context, c *conn, at location) (driver.Identity, error) {
	rows, err := c.ask(ctx, "SELECT VERSION(), @@hostname, DATABASE()")
	if err != nil {
		return driver.Identity{}, err
	}
	version, hostname, name := rows[0][0], rows[0][1], rows[0][2]
	server := mysqltext.Server{IsMariaDB: strings.Contains(version, "MariaDB"), Hostname: hostname, Database: name}
	row, err := c.askIfAllowed(ctx, server.IdentityQuery())
	identity := server.Identity(row)
	identity.Address = cmp.Or(strings.ToLower(at.socket), at.server(usualPorts["mysql"])) + "/" + name
	return identity, err
}

// identifySQLServer takes the database's family, which a replica has from the backup that it was made of.
func identifySQLServer(ctx context.Context, c *conn, at location) (driver.Identity, error) {
	row, err := c.askOrElse(ctx, tsql.Identity, "SELECT DB_NAME(), NULL")
	if err != nil {
		return driver.Identity{}, err
	}
	name, family := row[0], row[1]
	identity := driver.Identity{Label: "SQL Server database " + name, Address: at.sqlServer() + "/" + name}
	if family != "" {
		identity.Label += " of family " + family
		identity.Marks, identity.Replicated = []string{family + "/" + name}, true
	}
	return identity, nil
}

// identifyOracle takes the DBID, which a physical standby shares and a logical one does not.
func identifyOracle(ctx context.Context, c *conn, at location) (driver.Identity, error) {
	identity := driver.Identity{Label: "Oracle database", Address: at.String()}
	row, err := c.askIfAllowed(ctx,
		"SELECT SYS_CONTEXT('USERENV', 'CON_NAME'), SYS_CONTEXT('USERENV', 'DBID') FROM DUAL")
	if row != nil && row[1] != "" {
		name, id := row[0], row[1]
		identity.Label = fmt.Sprintf("Oracle database %s with DBID %s", name, id)
		identity.Marks = []string{"oracle:" + id + "/" + name}
	}
	return identity, err
}

// location is what the settings say of where a database is. It has nothing of the user or the options.
type location struct {
	host, port, socket, database string
	// dataSource is the name of the DSN, if there is one.
	dataSource string
}

// location reads the connection string, and then the data source that it names, by the keys of known drivers.
func (a address) location() location {
	pairs := slices.Concat(a.given, a.derived)
	dsn, _ := pairs.Get("DSN")
	value := func(keys ...string) string {
		found, _ := pairs.Get(keys...)
		for i := 0; i < len(keys) && found == "" && dsn != ""; i++ {
			found = api.DataSources.Value(dsn, keys[i])
		}
		return found
	}
	return location{
		host:   value("Server", "Servername", "Host", "Hostname", "ServerNode", "DBCName", "DBQ", "Address", "System"),
		port:   value("Port", "PortNumber"),
		socket: value("Socket"), dataSource: dsn,
		database: value("Database", "DatabaseName", "DB", "ServiceName", "SID", "Catalog"),
	}
}

// server is the host with its port.
func (l location) server(usualPort string) string {
	return net.JoinHostPort(strings.ToLower(cmp.Or(l.host, "localhost")), cmp.Or(l.port, usualPort))
}

// sqlServer is server for a host that is written as in "tcp:host,port", or as in `host\instance`.
func (l location) sqlServer() string {
	host, port, _ := strings.Cut(strings.TrimPrefix(strings.ToLower(l.host), "tcp:"), ",")
	host, instance, _ := strings.Cut(host, `\`)
	l.host, l.port = host, cmp.Or(strings.TrimSpace(port), l.port)
	if instance != "" && l.port == "" {
		return host + `\` + instance
	}
	return l.server(usualPorts["mssql"])
}

// String is empty when the settings have none of the known keys, and name no data source.
func (l location) String() string {
	switch {
	case l.host != "":
		return l.server("") + "/" + l.database
	case l.dataSource != "":
		return l.dataSource + "/" + l.database
	}
	return l.database
}
