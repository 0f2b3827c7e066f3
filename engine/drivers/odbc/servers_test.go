//go:build cgo

package odbc_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"terraform-provider-dataload/engine/plan"
	"terraform-provider-dataload/internal/dev/loadtest"
	"terraform-provider-dataload/internal/dev/testenv"
)

func TestMySQLTablesMayBeWrittenWithTheirDatabase(t *testing.T) {
	through(t, []string{mariaDB, mySQL}, func(r *loadtest.Rig, _ string) {
		own := r.Source.(testenv.MySQLDatabase)
		other := testenv.NewMySQLDatabase(r.T, own.Flavor)
		r.SQL("create table t (id int primary key); insert into t values (1); create table u (id int)")
		r.Must(other.Exec("create table t (k int primary key); insert into t values (2)"))
		r.Table.WriteStrategy, r.Table.UniqueKey, r.Table.Table = plan.Merge, []string{plan.PrimaryKey}, own.Name+".t"
		r.Load()
		r.Table.Source.Name, r.Table.Table = "o", other.Name+".t"
		r.Load()
		r.WantRows("select id, k from raw.s__t, raw.o__t", "1|2")

		listing, err := r.Tables(r.Context(), r.Table.Source.From,
			[]string{own.Name + ".*", other.Name + ".*"}, []string{own.Name + ".u"})
		if r.Must(err); len(listing.Tables) != 2 || listing.Tables[0].Name.String() != "t" ||
			listing.Tables[1].Name.String() != other.Name+".t" {
			r.Errorf("got %+v", listing.Tables)
		}
	})
}

func TestPostgresTimeLimitsAreLiftedUnlessTheURLSetsThem(t *testing.T) {
	t.Parallel()
	source := testenv.NewPostgresDatabase(t)
	r := loadtest.New(t, source, source)
	r.Table.Source.From.ODBC.Enabled, r.Table.Source.To.ODBC.Enabled = true, true
	r.Table.WriteStrategy, r.Table.LoadWhen, r.Table.AdoptExisting = plan.Replace, plan.Always, true
	r.SQL(`create view t as select current_setting('statement_timeout') source; create schema raw;
		create table raw.s__t (source text, target text default current_setting('statement_timeout'));
		alter database ` + source.Name + ` set statement_timeout = '1h'`)
	separator := map[bool]string{true: "&", false: "?"}[strings.Contains(source.URL(), "?")]
	for parameter, want := range map[string]string{
		"": "0|0", "statement_timeout=2h": "2h|0", "options=-c%20statement_timeout%3D3h": "3h|0",
	} {
		r.Table.Source.From.URL = source.URL() + separator + parameter
		r.Load()
		r.WantRows("select source, target from raw.s__t", want)
	}
	r.Table.Source.From.URL = source.URL() + separator + "statement_timeout=soon"
	r.WantRefused("url", "not a length of time")
}

// The limit is global, so the test runs alone.
func TestMySQLTimeLimitsAreLiftedUnlessTheURLSetsThem(t *testing.T) {
	for name, limit := range map[string]string{mariaDB: "max_statement_time", mySQL: "max_execution_time"} {
		r := newRig(t, name)
		r.SQL("set global " + limit + " = 50000")
		t.Cleanup(func() { r.SQL("set global " + limit + " = 0") })
		r.Table.SQL, r.Table.LoadWhen = "select cast(@@"+limit+" as signed) v", plan.Always
		for parameter, want := range map[string]string{
			"": "0", "?" + limit + "=70000": "70000", "?INITSTMT=set%20" + limit + "%3D80000": "80000",
		} {
			r.Table.Source.From.URL = r.Source.URL() + parameter
			r.Load()
			r.WantRows("select v from raw.s__t", want)
		}
	}
}

func TestARoleLimitedToThreeConnectionsLoadsEverything(t *testing.T) {
	t.Parallel()
	source, target := testenv.NewPostgresDatabase(t), testenv.NewPostgresDatabase(t)
	r, role := loadtest.New(t, source, target), "three_"+source.Name
	r.SQL(fmt.Sprintf(`create role %s login connection limit 3 password '%s' in role pg_read_all_data;
		grant create on database %s to %[1]s`, role, testenv.Password, target.Name))
	for _, end := range []*plan.Connection{&r.Table.Source.From, &r.Table.Source.To} {
		end.User, end.ODBC.Enabled = role, true
	}
	r.Table.WriteStrategy, r.Table.Read.Threads = plan.Replace, 4
	const tables = 6
	var loads errgroup.Group
	for i := range tables {
		table := r.Table
		table.Table = fmt.Sprint("public.t", i)
		r.SQL("create table " + table.Table + " as select generate_series(1, 2000) id")
		loads.Go(func() error {
			proposal, err := r.Plan(t.Context(), table)
			if err == nil {
				_, err = r.Apply(t.Context(), proposal)
			}
			return err
		})
	}
	r.Must(loads.Wait())
	r.WantRows("select status, count(*), sum(rows_read) from raw._dataload_loads group by 1", "succeeded|6|12000")
}

func TestOraclesColumnsThatItsDriverCannotDescribe(t *testing.T) {
	r := newFaultyRig(t, "Oracle", "REFUSE_RARE_TYPES")
	r.SQL(`create table t as select 1 id, interval '1 day' span, '<a/>'::xml document;
		insert into all_tab_columns values ('public', 't', 'id', 'INTEGER'),
			('public', 't', 'span', 'INTERVAL DAY(2) TO SECOND(6)'), ('public', 't', 'document', 'XMLTYPE')`)
	r.WantRefused("exclude_columns", `"document", of type xmltype`)
	r.Table.ExcludeColumns = []string{"document"}
	r.Load()
	r.WantRows("select id, span from raw.s__t", "1|1 day")
}

// loginOf returns the login timeout and the connection string that reach a driver whose library has the given name.
func loginOf(r *loadtest.Rig, library string, connection plan.Connection) string {
	record := filepath.Join(r.TempDir(), "login")
	connection.ODBC.Enabled = true
	connection.ODBC.Driver = compile(r, library, "-DRECORD="+strconv.Quote(record), "testdata/recorder.c")
	_, refusal := r.Ping(r.Context(), connection)
	login, err := os.ReadFile(record)
	if err != nil {
		return refusal.Error()
	}
	return string(login)
}

func TestWarehousesLogins(t *testing.T) {
	t.Parallel()
	r := newRig(t, sqLite)
	secret := secretFile(r, "a;b")
	settings := func(text string) plan.ODBC { return plan.ODBC{ConnectionString: "Server=127.0.0.1;" + text} }

	keyPair := plan.Connection{
		User: "loader", KeyPassphraseFrom: secret, ODBC: settings("Authenticator=SNOWFLAKE_JWT;PRIV_KEY_FILE=key.p8"),
	}
	r.WantText(loginOf(r, "libSnowflake.so", keyPair),
		"Authenticator=SNOWFLAKE_JWT", "PRIV_KEY_FILE=key.p8", "PRIV_KEY_FILE_PWD={a;b}", "UID=loader")
	token := plan.Connection{TokenFrom: secret, ODBC: settings("DefaultStringColumnLength=255")}
	r.WantText(loginOf(r, "libSnowflake.so", token), "timeout 10:", ";Token={a;b}")
	r.WantText(loginOf(r, "libdatabricksodbc64.so", token),
		"timeout 900:", "Auth_AccessToken={a;b}", "DefaultStringColumnLength=16777216", "!=255")
	r.WantText(loginOf(r, "libother.so", token), "not known to take a token", "!a;b")
	r.WantText(loginOf(r, "libother.so", keyPair), "not known to take a key's passphrase", "!a;b")

	keyPair.ODBC = settings("PRIV_KEY_BASE64=hunter2")
	r.WantText(loginOf(r, "libSnowflake.so", keyPair), "holds a password", "!hunter2")
}
