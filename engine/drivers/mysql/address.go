package mysql

import (
	"cmp"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	client "github.com/go-sql-driver/mysql"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/connect"
	"terraform-provider-dataload/engine/driver/sqltarget"
)

const (
	connectTimeout    = 10 * time.Second
	lockWaitParameter = "lock_wait_timeout"
)

var (
	// ignoredParameters would change how values are read, or what the server may ask of this machine.
	ignoredParameters = []string{
		"allowAllFiles", "multiStatements", "interpolateParams", "parseTime", "tinyInt1IsBool", "columnsWithAlias",
		"charset", "collation",
	}
	// The library sends a parameter that it does not know in a SET statement, where "password" would
	// change the user's. It panics at "strict".
	refusedParameters = []string{"password", "user", "strict"}
	parameterName     = regexp.MustCompile(`^\w+$`)
)

// address is a URL, understood.
type address struct {
	config *client.Config
	tls    tlsSettings
	// lockWait is in seconds.
	lockWait int
	tunnel   driver.Tunnel
	logger   *slog.Logger

	stallTimeout, minReaderSilence, minWriterSilence time.Duration
}

func parseAddress(given driver.Config) (_ address, err error) {
	parsed, ok := connect.ParseURL(given.URL)
	if !ok {
		return address{}, connect.BadURL("The MySQL URL cannot be read",
			"Write it as mysql://user@host:3306/database, with special characters percent-encoded.")
	}
	a := address{
		lockWait: int(sqltarget.LockWait.Seconds()), tunnel: given.Tunnel, logger: given.Log(),
		stallTimeout:     cmp.Or(given.StallTimeout, driver.DefaultStallTimeout),
		minReaderSilence: minReaderSilence, minWriterSilence: minWriterSilence,
	}
	host, parameters := cmp.Or(parsed.Hostname(), "localhost"), parsed.Parameters
	if parameters.Has(lockWaitParameter) {
		if a.lockWait, err = strconv.Atoi(parameters.Get(lockWaitParameter)); err != nil || a.lockWait < 1 {
			return address{}, parameterError(
				fmt.Errorf("%s is not a whole number of seconds above zero", lockWaitParameter))
		}
	}
	if a.tls, err = takeTLS(host, parameters, given.KeyPassphrase); err != nil {
		return address{}, parameterError(err)
	}
	if a.config, err = configOf(net.JoinHostPort(host, cmp.Or(parsed.Port(), "3306")), parameters); err != nil {
		return address{}, parameterError(err)
	}
	a.config.User, a.config.Passwd = parsed.Login(given)
	a.config.DBName = strings.TrimPrefix(parsed.Path, "/")
	return a, nil
}

func configOf(host string, parameters url.Values) (*client.Config, error) {
	for name := range parameters {
		if !parameterName.MatchString(name) || slices.Contains(refusedParameters, strings.ToLower(name)) {
			return nil, fmt.Errorf("%q cannot be a parameter", name)
		}
		if slices.Contains(ignoredParameters, name) {
			parameters.Del(name)
		}
	}
	config, err := client.ParseDSN("tcp(" + host + ")/?" + parameters.Encode())
	if err != nil {
		return nil, err
	}
	config.Timeout, config.ClientFoundRows, config.Logger = cmp.Or(config.Timeout, connectTimeout), true,
		&client.NopLogger{}
	config.ConnectionAttributes = cmp.Or(config.ConnectionAttributes, "program_name:dataload")
	return config, nil
}

// sets reports whether the URL sets a session variable.
func (a address) sets(variable string) bool {
	for name := range a.config.Params {
		if strings.EqualFold(name, variable) {
			return true
		}
	}
	return false
}

func parameterError(cause error) error {
	return &driver.Error{
		Attribute: "url", What: "The MySQL URL has a parameter that cannot be used", Cause: cause,
		Fix: "Correct it. The parameters are ssl-mode, ssl-ca, ssl-cert, ssl-key, those of go-sql-driver/mysql, " +
			"such as timeout, and the server's session variables.",
	}
}
