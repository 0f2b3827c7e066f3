package odbc

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/connect"
	"terraform-provider-dataload/engine/driver/connect/connstring"
)

// address is a connection's settings, before its driver has been found.
type address struct {
	// attribute is the one that they came from.
	attribute string
	// given are the user's own, and derived those whose values may need escaping.
	given, derived connstring.Pairs
	// driver is a name or a path. When it is empty, a DSN names one, or else the first that is
	// registered under a name with one of the words in candidates.
	driver     string
	candidates []string
	endpoint   endpoint
	tls        tlsRequest
	// token and passphrase go under keys that depend on the driver.
	token, passphrase string
	// timeLimits are the URL's own, by the names of the server's variables.
	timeLimits map[string]string
	// tunnelled is set once the settings lead to a tunnel's near end.
	tunnelled bool
}

func parseAddress(config driver.Config) (a address, err error) {
	a.attribute, a.token, a.passphrase = "odbc", config.Token, config.KeyPassphrase
	switch {
	case config.URL != "":
		a.attribute = "url"
		err = a.derive(config.URL)
	case config.ODBC.DSN != "":
		a.set("DSN", config.ODBC.DSN)
	default:
		if a.given, err = connstring.Parse(config.ODBC.ConnectionString); err != nil {
			err = &driver.Error{
				Attribute: "odbc", What: "The connection string cannot be read", Cause: err,
				Fix: `Write it as "Driver={NAME};Key=value;...".`,
			}
		}
		a.driver, _ = a.given.Get("Driver")
	}
	a.driver = cmp.Or(config.ODBC.Driver, a.driver)
	a.set("UID", config.User, "User", "Username")
	a.set("PWD", config.Password, "Password")
	return a, err
}

// set replaces a setting, under any of its names, unless the value is empty.
func (a *address) set(key, value string, aliases ...string) {
	if value == "" {
		return
	}
	same := func(pair connstring.Pair) bool { return pair.Is(key) || pair.Is(aliases...) }
	a.given, a.derived = slices.DeleteFunc(a.given, same),
		append(slices.DeleteFunc(a.derived, same), connstring.Pair{Key: key, Value: value})
}

var plainKey = regexp.MustCompile(`^\w[\w .-]*$`)

func (a *address) derive(text string) (err error) {
	failure := connect.BadURL("The URL cannot be read",
		"Write it as scheme://user@host:port/database?key=value, with special characters percent-encoded.")
	u, ok := connect.ParseURL(text)
	if !ok {
		return failure
	}
	parameters := map[string]string{}
	for key, values := range u.Parameters {
		if parameters[key] = values[0]; !plainKey.MatchString(key) {
			return failure
		}
	}
	take := func(key string) string { defer delete(parameters, key); return parameters[key] }
	if a.timeLimits, err = takeTimeLimits(parameters); err != nil {
		return err
	}
	password, _ := u.User.Password()
	a.set("UID", cmp.Or(take("user"), u.User.Username()))
	a.set("PWD", cmp.Or(take("password"), password))
	a.driver = cmp.Or(take("driver"), take("Driver"))
	host, port, database := u.Hostname(), u.Port(), cmp.Or(take("database"), strings.TrimPrefix(u.Path, "/"))
	a.endpoint = endpoint{"mysql", host, port}
	switch u.Scheme {
	case "crate":
		const httpPort = "4200"
		if database = cmp.Or(database, "doc"); port == httpPort {
			port = ""
		}
		fallthrough
	case "postgres", "postgresql":
		a.driver, host, port = cmp.Or(a.driver, "PostgreSQL Unicode"), cmp.Or(take("host"), host),
			cmp.Or(take("port"), port, "5432")
		a.endpoint = endpoint{"postgres", host, port}
		a.tls, err = postgresTLS(host, tlsMode(take("sslmode")), parameters)
		// prefer is libpq's default, where psqlODBC's is "disable".
		a.set("SSLmode", string(cmp.Or(a.tls.effective(), prefer)))
		parameters = map[string]string{"pqopt": libpqOptions(parameters)}
	case "mssql", "sqlserver":
		a.tls = sqlServerTLS(host, parameters)
		if a.candidates, a.endpoint.family = []string{"SQL Server"}, "mssql"; port != "" {
			host, port = host+","+port, ""
		}
	case "mysql":
		a.candidates = []string{"MySQL", "MariaDB"}
		a.tls, err = mysqlTLS(host, parameters)
	case "mariadb":
		a.candidates = []string{"MariaDB", "MySQL"}
		a.tls, err = mysqlTLS(host, parameters)
	default:
		failure.What = fmt.Sprintf("No connection string can be derived from a %s:// URL", u.Scheme)
		failure.Fix = "Begin the URL with postgres://, mssql://, mysql://, mariadb:// or crate://, " +
			"or remove it and set odbc.connection_string."
		return failure
	}
	a.set("Server", host)
	a.set("Port", port)
	a.set("Database", database)
	for _, key := range slices.Sorted(maps.Keys(parameters)) {
		a.set(key, parameters[key])
	}
	return err
}

var libpqEscaper = strings.NewReplacer(`\`, `\\`, `'`, `\'`)

func libpqOptions(parameters map[string]string) string {
	var options []string
	for _, key := range slices.Sorted(maps.Keys(parameters)) {
		options = append(options, key+"='"+libpqEscaper.Replace(parameters[key])+"'")
	}
	return strings.Join(options, " ")
}
