package provider_test

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/creack/pty"

	"terraform-provider-dataload/internal/dev/testenv"
)

func (r *rig) copyIn(path string) {
	content, err := os.ReadFile(filepath.Join(testenv.Root(), path))
	r.must(err)
	r.must(r.Write(filepath.Base(path), string(content)))
}

func (r *rig) read(name string) string {
	content, err := os.ReadFile(r.path(name))
	r.must(err)
	return string(content)
}

func TestMainStory(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"terraform", "tofu"} {
		t.Run(program, func(t *testing.T) {
			r := newRigFor(t, program)
			r.copyIn("internal/dev/demo/shop.tf")
			r.copyIn("internal/dev/demo/shop.sql")
			r.sql(r.read("shop.sql"))
			r.Env = append(r.Env, "TF_VAR_shop_url="+r.source.URL())

			r.wantText(r.plan(), "Plan: 6 to add",
				`dataload_table.shop["public.customers"] will be created`, "!audit_log",
				"target create table raw.shop__orders in duckdb://warehouse.duckdb", "write merge on (id)",
				"route binary COPY -> Arrow -> DuckDB", "reads updated_at: first load, everything",
				"!commits", `"amount numeric(12,2) -> DECIMAL(12,2)"`)
			if files, _ := filepath.Glob(r.path("warehouse*")); len(files) > 0 {
				t.Fatalf("the plan wrote %v", files)
			}
			r.applySaved()
			r.wantText(r.output("orders_loaded_up_to"), "2026-03-07 22:40:00")
			r.wantRows("select count(*), sum(amount) from raw.shop__orders", "10000|459960.00")
			before := r.read("warehouse.duckdb")
			r.wantIdle()

			r.sql("update orders set amount = 0, updated_at = '2026-04-01' where id <= 1204; " +
				"create table later as select 1 id")
			r.wantText(r.plan(), "Plan: 1 to add, 1 to change", "why 1,204 rows have changed",
				`dataload_table.shop["public.later"] will be created`)
			if r.read("warehouse.duckdb") != before {
				t.Fatal("a plan changed the DuckDB file")
			}
			r.applySaved()
			r.wantText(r.output("orders_loaded_up_to"), "2026-04-01 00:00:00")
			r.wantRows("select count(*), count(*) filter (amount = 0), count(distinct _load_id) from raw.shop__orders",
				"10000|1204|2")
			r.wantIdle()

			r.run("destroy", "-auto-approve")
			r.wantNoLeftovers("shop__customers", "shop__later", "shop__orders", "shop__products")
		})
	}
}

func TestTheDemoCatchesALateCommit(t *testing.T) {
	r := newRig(t)
	for _, name := range []string{"shop.tf", "shop.sql", "slow.sql", "changes.sql"} {
		r.copyIn("internal/dev/demo/" + name)
	}
	r.sql(r.read("shop.sql"))
	r.Env = append(r.Env, "TF_VAR_shop_url="+r.source.URL())
	r.apply()

	slow, err := r.source.Connect()
	r.must(err)
	defer func() { _ = slow.Close(t.Context()) }()
	r.must(slow.Exec(t.Context(), r.read("slow.sql")).Close())
	r.sql(r.read("changes.sql"))
	r.apply()
	r.wantText(r.output("orders_loaded_up_to"), "2026-03-09 09:30:00")
	const added = "select id, updated_at from raw.shop__orders where id > 10000 order by id"
	r.wantRows(added, "10001|2026-03-09 09:30:00")

	r.must(slow.Exec(t.Context(), "commit").Close())
	r.wantText(r.plan(), "0 to add, 1 to change")
	r.wantText(r.review(), "1 new")
	r.applySaved()
	r.wantRows(added, "10001|2026-03-09 09:30:00", "10002|2026-03-09 09:15:00")
	r.wantRows("select rows_new, rows_changed, rows_gone, rows_edited from raw._dataload_loads "+
		"order by started_at desc limit 1", "1|0|0|0")
	r.wantIdle()
}

func TestConcurrencyBoundsTheLoads(t *testing.T) {
	r := newRig(t)
	r.makeRows(10)
	r.makeGate(5)
	r.must(r.Write("provider.tf", `provider "dataload" { concurrency = 2 }`))
	r.configure("", table("t", gated+`; count = 5; target_table = "t${count.index}"`))
	open := r.shutGate()
	apply := r.startApply()
	r.await("every table to start", func() bool {
		return strings.Count(apply.output.String(), "]: Creating") == 5 && r.readersAtGate() >= 2
	})
	open()
	r.must(apply.finish())
	r.wantRows(`select max(running) from (select count(*) running from raw._dataload_loads a
		join raw._dataload_loads b on a.started_at between b.started_at and b.ended_at group by a.load_id)`, "2")
}

func TestProgress(t *testing.T) {
	t.Parallel()
	line := regexp.MustCompile(`raw\.shop__t: [\d,]+ rows read, [\d,]+ a second, about \d+% done`)
	for _, shown := range []string{"true", "false"} {
		t.Run("progress = "+shown, func(t *testing.T) {
			r := newRig(t)
			r.makeRows(20_000)
			r.makeGate(15_000)
			r.load(gated)
			r.must(r.Write("provider.tf", `provider "dataload" { progress = `+shown+` }`))
			r.must(r.Write("info.log", ""))
			r.Env = append(r.Env, "TF_LOG_PROVIDER=info", "TF_LOG_PATH=info.log")
			open := r.shutGate()
			apply := r.Command("apply", "-auto-approve")
			terminal, err := pty.Start(apply)
			r.must(err)
			defer func() { _ = terminal.Close() }()
			r.await("progress in the log", func() bool { return line.MatchString(r.read("info.log")) })
			open()
			screen, _ := io.ReadAll(terminal)
			r.must(apply.Wait())
			if line.Match(screen) != (shown == "true") {
				t.Fatalf("the terminal showed:\n%s", screen)
			}
		})
	}
}
