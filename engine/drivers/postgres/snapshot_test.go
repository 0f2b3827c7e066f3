package postgres_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/drivers/postgres"
	"terraform-provider-dataload/internal/dev/testenv"
)

type source interface {
	driver.Database
	driver.Source
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, config driver.Config) source {
	config.Password = testenv.Password
	database, err := postgres.Driver{}.Open(config)
	must(t, err)
	t.Cleanup(func() { _ = database.Close() })
	return database.(source)
}

func await(t *testing.T, database testenv.PostgresDatabase, condition string) {
	t.Helper()
	must(t, database.Exec("set statement_timeout = '1min'; do $$ begin while not ("+condition+
		") loop perform pg_sleep(0.05), pg_stat_clear_snapshot(); end loop; end $$"))
}

var ids = driver.Query{Fields: []driver.Field{{Name: "id", Type: driver.Type{Kind: driver.Integer}}}}

func TestAStandbyAndItsPrimary(t *testing.T) {
	t.Parallel()
	server, err := testenv.StartPostgres()
	must(t, err)
	t.Cleanup(server.Stop)
	primary := server.Database("postgres")
	must(t, primary.Exec("create table t as select generate_series(1, 100000) id; grant select on t to public;"+
		"create role guest login password '"+testenv.Password+"';"+
		"revoke execute on function pg_export_snapshot, pg_control_system from public"))
	replica, err := server.StartStandby()
	must(t, err)
	t.Cleanup(replica.Stop)
	standby := replica.Database("postgres")

	t.Run("read in parts at one moment, or whole", func(t *testing.T) {
		for user, wantParts := range map[string]int{"loader": 3, "guest": 1} {
			source := open(t, driver.Config{URL: standby.URL(), User: user})
			relation, err := source.Select(t.Context(), driver.Selection{Table: "t", Threads: 3})
			must(t, err)
			want, err := relation.Count(t.Context(), ids)
			must(t, err)
			parts, err := relation.Abilities().Split(t.Context(), ids)
			must(t, err)
			added, err := primary.Query("insert into t select max(id) + 1 from t returning id")
			must(t, err)
			await(t, standby, "exists (select from t where id = "+added[0]+")")
			if rows := readAtOnce(t, relation, parts); rows != want || len(parts) != wantParts {
				t.Errorf("%s read %d rows in %d parts; want %d in %d", user, rows, len(parts), want, wantParts)
			}
			relation.Close()
		}
	})

	t.Run("a read that recovery cancels", func(t *testing.T) {
		must(t, standby.Exec("alter system set max_standby_streaming_delay = 0"))
		must(t, standby.Exec("select pg_reload_conf()"))
		must(t, primary.Exec("create table busy as select 1 id"))
		await(t, standby, "exists (select from pg_class where relname = 'busy')")
		source := open(t, driver.Config{URL: standby.URL()})
		// The standby cancels a statement that is running, and ends a session that is between two.
		for _, filter := range []string{"pg_sleep(600) is not null", ""} {
			relation, err := source.Select(t.Context(), driver.Selection{Table: "busy", Filter: filter})
			must(t, err)
			counted := make(chan error)
			count := func() {
				_, err := relation.Count(t.Context(), ids)
				counted <- err
			}
			if filter != "" {
				go count()
				await(t, standby, "exists "+fmt.Sprintf(sessions, "wait_event = 'PgSleep'"))
			}
			must(t, primary.Exec("truncate busy; insert into busy values (1)"))
			if filter == "" {
				await(t, standby, "not exists "+fmt.Sprintf(sessions, "xact_start is not null"))
				go count()
			}
			if err := <-counted; err == nil || !strings.Contains(err.Error(), "Set hot_standby_feedback = on") {
				t.Errorf("with the filter %q: %v", filter, err)
			}
			relation.Close()
		}
	})

	t.Run("one identity", func(t *testing.T) {
		identify := func(database testenv.PostgresDatabase, user string) driver.Identity {
			identity, err := open(t, driver.Config{URL: database.URL(), User: user}).Abilities().Identity(t.Context())
			must(t, err)
			return identity
		}
		first, second := identify(primary, "loader"), identify(standby, "loader")
		if len(first.Marks) != 1 || !slices.Equal(first.Marks, second.Marks) || !first.Replicated ||
			first.Address == second.Address {
			t.Errorf("the primary is %+v, and its standby %+v", first, second)
		}
		otherServer := testenv.PostgresDatabase{Port: testenv.NewPostgresDatabase(t).Port, Name: "postgres"}
		otherDatabase := identify(server.Database("template1"), "loader")
		for _, other := range []driver.Identity{otherDatabase, identify(otherServer, newGuest(t, otherServer))} {
			if len(other.Marks) != 1 || other.Marks[0] == first.Marks[0] || other.Label == first.Label {
				t.Errorf("%+v is not told from %+v", other, first)
			}
		}
		denied := identify(primary, "guest")
		if len(denied.Marks) > 0 || denied.Replicated || denied.Address != first.Address {
			t.Errorf("without the privilege it is %+v", denied)
		}
	})
}

func newGuest(t *testing.T, database testenv.PostgresDatabase) string {
	must(t, database.Exec("create role identified login password '"+testenv.Password+"'"))
	t.Cleanup(func() { _ = database.Exec("drop role identified") })
	return "identified"
}

// readAtOnce holds each part's first batch until all have one, so that each needs a connection of its own.
func readAtOnce(t *testing.T, relation driver.Relation, parts []driver.Query) int64 {
	var rows atomic.Int64
	var begun, ended sync.WaitGroup
	begun.Add(len(parts))
	for _, part := range parts {
		ended.Go(func() {
			begin := sync.OnceFunc(begun.Done)
			defer begin()
			err := relation.Read(t.Context(), part, memory.DefaultAllocator, func(record arrow.RecordBatch) error {
				defer record.Release()
				rows.Add(record.NumRows())
				begin()
				begun.Wait()
				return nil
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	ended.Wait()
	return rows.Load()
}
