package odbc

import (
	"strings"
	"time"

	"terraform-provider-dataload/engine/driver/connect/connstring"
)

// knownDriver is what must be known of a driver before it connects.
type knownDriver struct {
	// file is part of its library's name.
	file string
	// options are set unless the user has. They stop it from holding a whole result in memory, from
	// misdescribing columns, and from writing.
	options string
	// required are set whatever the user has, and asTarget too unless a source is read.
	required, asTarget string
	// tokenKey and passphraseKey take a token, and the passphrase of a private key. They are empty where it has none.
	tokenKey, passphraseKey string
	// loginTimeout is as in api.Manner.
	loginTimeout time.Duration
	// opensFile is set where Database is a path, which the first load creates.
	opensFile bool
	// unlocked is as in api.Manner.
	unlocked bool
	// alwaysBraced are the keys whose values it decodes unless they are in braces.
	alwaysBraced []string
	// escapes reports whether it reads a value in braces correctly.
	escapes func(connstring.Pair) bool
}

// databricksDriver keeps the driver from cutting text at 255 characters, and from rewriting a target's statements. A
// login waits for a stopped warehouse to start.
func databricksDriver(file string) knownDriver {
	return knownDriver{
		file: file, required: "DefaultStringColumnLength=16777216", asTarget: "UseNativeQuery=1",
		tokenKey: "Auth_AccessToken", loginTimeout: 15 * time.Minute,
	}
}

func snowflakeDriver(file string) knownDriver {
	return knownDriver{file: file, tokenKey: "Token", passphraseKey: "PRIV_KEY_FILE_PWD"}
}

var knownDrivers = []knownDriver{
	{
		file:    "psqlodbc",
		options: "UseDeclareFetch=1;Fetch=4096;BoolsAsChar=0;UnknownSizes=1;MaxVarcharSize=10485760;LFConversion=0",
		// Otherwise each statement gets a savepoint, inside which no snapshot can be shared.
		required: "Protocol=7.4-0", asTarget: "UseDeclareFetch=0;LFConversion=0",
		alwaysBraced: []string{"PWD", "pqopt"},
		escapes:      func(pair connstring.Pair) bool { return pair.Is("PWD", "pqopt") },
	},
	{
		file: "maodbc", options: "NO_CACHE=1;FORWARDONLY=1;CHARSET=utf8mb4",
		escapes: func(pair connstring.Pair) bool { return pair.Value == strings.TrimSpace(pair.Value) },
	},
	{file: "myodbc", options: "NO_CACHE=1;FORWARD_CURSOR=1"},
	{
		file: "sqlite3odbc", options: "StepAPI=1;NoCreat=1;Timeout=30000", opensFile: true, unlocked: true,
		escapes: func(connstring.Pair) bool { return false },
	},
	databricksDriver("sparkodbc"), databricksDriver("databricksodbc"),
	snowflakeDriver("libSnowflake"), snowflakeDriver("libsfodbc"),
}

// escape reports whether the driver will read the value as it is meant.
func (k knownDriver) escape(pair *connstring.Pair) bool {
	escapes := !pair.Is("DSN") && (k.escapes == nil || k.escapes(*pair))
	pair.Braced = pair.Is(k.alwaysBraced...) || escapes && strings.ContainsAny(pair.Value, "{}")
	return !strings.ContainsRune(pair.Value, 0) && (escapes || !connstring.NeedsBraces(pair.Value))
}
