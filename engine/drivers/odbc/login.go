package odbc

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/connect/connstring"
	"terraform-provider-dataload/engine/drivers/odbc/internal/api"
)

// login is all that connecting takes. It must never be printed.
type login struct {
	attempt
	pairs connstring.Pairs
	known knownDriver
	wide  bool
}

// sleepingDrivers are the files of those that block in the system while they wait for their server.
var sleepingDrivers = []string{"psqlodbc", "maodbc", "myodbc"}

func (l login) manner(peer *api.Peer) api.Manner {
	if l.known.opensFile {
		peer = nil
	}
	sleeps := slices.Contains(sleepingDrivers, l.known.file)
	return api.Manner{
		Wide: l.wide, Unlocked: l.known.unlocked, Sleeps: sleeps, Peer: peer, LoginTimeout: l.known.loginTimeout,
	}
}

// use is what a connection is for.
type use int

const (
	asSource use = iota
	// inspecting writes nothing either, but may be the first sight of a target.
	inspecting
	writing
)

func (l login) connectionString(purpose use) string {
	if purpose == asSource {
		return l.pairs.Text()
	}
	pairs := overriding(l.pairs, l.known.asTarget)
	if l.known.opensFile && isCreatable(databaseOf(pairs)) {
		pairs = overriding(pairs, map[use]string{inspecting: "Database=:memory:", writing: "NoCreat=0"}[purpose])
	}
	return pairs.Text()
}

func databaseOf(pairs connstring.Pairs) string {
	database, _ := pairs.Get("Database")
	if dsn, named := pairs.Get("DSN"); named && database == "" {
		return api.DataSources.Value(dsn, "Database")
	}
	return database
}

func isCreatable(file string) bool {
	_, missing := os.Stat(file)
	_, err := os.Stat(filepath.Dir(file))
	return file != "" && errors.Is(missing, fs.ErrNotExist) && err == nil
}

func overriding(pairs connstring.Pairs, options string) connstring.Pairs {
	parsed, _ := connstring.Parse(options)
	pairs = slices.Clone(pairs)
	for _, option := range parsed {
		pairs = append(slices.DeleteFunc(pairs, func(pair connstring.Pair) bool { return pair.Is(option.Key) }), option)
	}
	return pairs
}

// resolve finds the driver, and returns a login for each attempt.
func (a address) resolve() ([]login, error) {
	if err := api.Load(); errors.Is(err, api.ErrNotBuilt) {
		return nil, &driver.Error{
			Attribute: a.attribute, What: "This provider has no ODBC", Cause: err,
			Fix: "Run plan and apply on Linux or macOS, with a release's build.",
		}
	} else if err != nil {
		return nil, &driver.Error{
			Attribute: a.attribute, What: "unixODBC cannot be loaded", Cause: err,
			Fix: "Install it, and the database's ODBC driver, wherever plan and apply run. " +
				"Debian's package is unixodbc.",
		}
	}
	dsn, _ := slices.Concat(a.given, a.derived).Get("DSN")
	name, err := a.driverName(dsn)
	if err != nil {
		return nil, err
	}
	path, library, err := loadDriver(a.attribute, name)
	if err != nil {
		return nil, err
	}
	var known knownDriver
	if at := slices.IndexFunc(knownDrivers, func(k knownDriver) bool {
		return strings.Contains(filepath.Base(path), k.file)
	}); at >= 0 {
		known = knownDrivers[at]
	}
	if a, err = a.withSecrets(known, name); err != nil {
		return nil, err
	}
	attempts, err := a.attempts(filepath.Base(path))
	if err != nil {
		return nil, err
	}
	logins := make([]login, len(attempts))
	for i, attempt := range attempts {
		pairs, err := a.with(attempt.settings).pairsFor(known, name, dsn)
		if err != nil {
			return nil, err
		}
		if dsn == "" || a.driver != "" {
			pairs = slices.Insert(pairs, 0, connstring.Pair{Key: "Driver", Value: path})
		}
		logins[i] = login{attempt: attempt, pairs: pairs, known: known, wide: library.IsWide()}
	}
	return logins, nil
}

func (a address) with(settings connstring.Pairs) address {
	a.given, a.derived = slices.Clone(a.given), slices.Clone(a.derived)
	for _, setting := range settings {
		a.set(setting.Key, setting.Value)
	}
	return a
}

// withSecrets adds the token and the passphrase under a driver's keys, and refuses one that it has no key for.
func (a address) withSecrets(known knownDriver, driverName string) (address, error) {
	refusal := func(attribute, what, fix string) error {
		return &driver.Error{
			Attribute: attribute, What: fmt.Sprintf("The ODBC driver %q is not known to take %s", driverName, what),
			Fix: "Remove " + attribute + ". " + fix,
		}
	}
	switch {
	case a.token != "" && known.tokenKey == "":
		return a, refusal("token_from", "a token", "Give the token by password_from if it stands for a password, "+
			"or else under the driver's own key in odbc.connection_string_from.")
	case a.passphrase != "" && known.passphraseKey == "":
		return a, refusal("key_passphrase_from", "a key's passphrase",
			"Give the passphrase under the driver's own key in odbc.connection_string_from.")
	}
	return a.with(connstring.Pairs{
		{Key: known.tokenKey, Value: a.token}, {Key: known.passphraseKey, Value: a.passphrase},
	}), nil
}

// pairsFor escapes the settings for a driver, and adds its options.
func (a address) pairsFor(known knownDriver, name, dsn string) (connstring.Pairs, error) {
	pairs := slices.Concat(a.given, a.derived)
	pairs = slices.DeleteFunc(pairs, func(pair connstring.Pair) bool { return pair.Is("Driver") })
	for i := len(pairs) - len(a.derived); i < len(pairs); i++ {
		if !known.escape(&pairs[i]) {
			return nil, a.unescapable(pairs[i], name)
		}
	}
	pairs = overriding(pairs, known.required)
	options, _ := connstring.Parse(known.options)
	for _, option := range options {
		if _, set := pairs.Get(option.Key); !set && (dsn == "" || api.DataSources.Value(dsn, option.Key) == "") {
			pairs = append(pairs, option)
		}
	}
	return pairs, nil
}

func (a address) unescapable(pair connstring.Pair, driverName string) error {
	return &driver.Error{
		Attribute: cmp.Or(map[string]string{"PWD": "password_from", "UID": "user"}[pair.Key], a.attribute),
		What:      fmt.Sprintf("The value of %s cannot be written in a connection string", pair.Key),
		Why: fmt.Sprintf("It holds ; or NUL, begins with {, or has a space at one end, "+
			"and %s has no way to escape this value.", driverName),
		Fix: "Change the value, or put it in a data source in odbc.ini and set odbc.dsn.",
	}
}
