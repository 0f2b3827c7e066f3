//go:build trino

package provider_test

import (
	"fmt"
	"syscall"
	"testing"

	"terraform-provider-dataload/internal/dev/testenv"
)

func TestATableMovesToTrino(t *testing.T) {
	r, cluster := newRig(t), testenv.SharedTrino(t)
	r.source, r.warehouse = cluster.Shop, cluster.Catalog("lake")
	r.sql(`create table orders as select i::bigint id, timestamp '2026-03-01' + i * interval '1 min' updated_at,
		i * 1.5 amount from generate_series(1, 1000) i;
		alter table orders add primary key (id); create function gate() returns bool language plpgsql as $$ begin
			if current_query() like '%misfit%' then perform pg_advisory_xact_lock_shared(1); end if; return true;
			end $$;
		create view gated_orders as select * from orders where gate()`)
	secure := func(catalog string) string {
		return login(fmt.Sprintf("trino://loader@localhost:%d?catalog=%s&SSLCertPath=%s", cluster.TLSPort, catalog,
			testenv.SharedCertificates().CA))
	}
	r.copyIn("examples/guides/trino.tf")
	override := func(more string) {
		r.must(r.Write("local_override.tf",
			block("connection", "shop", secure("shop"))+block("connection", "lake", secure("lake"))+more))
	}
	override("")
	r.wantText(r.plan(), "create table raw.shop__orders", "runs inside Trino",
		"up to 8 scans at once", "they share no snapshot", "numeric -> decimal(38,9)")
	r.applySaved()
	r.wantIdle()

	r.sql("update orders set amount = 0, updated_at = '2026-04-01' where id <= 2")
	r.wantText(r.plan(), "why 2 rows")
	r.applySaved()
	r.wantRows("select count(*), count_if(amount = 0) from raw.shop__orders", "1000|2")
	r.wantText(r.run("show"), `cursor_max = "2026-04-01 00:00:00"`)

	// The killed apply's INSERT is still running when the next one starts, and when the gate opens.
	override(block("table", "orders",
		`table = "public.gated_orders"; target_table = "gated"; unique_key = ["id"]; read = { threads = 1 }; `+
			`bulk_options = { lease = "8s" }`))
	r.loseState()
	open := r.shutGate()
	killed := r.startApply()
	r.awaitReader()
	killed.signal(syscall.SIGKILL)
	_ = killed.finish()
	r.mendState()
	next := r.startApply()
	r.await("the query to be stopped", func() bool {
		stopped, err := r.warehouse.Query(
			"select 1 from system.runtime.queries where error_code = 'ADMINISTRATIVELY_KILLED'")
		r.must(err)
		return len(stopped) > 0
	})
	open()
	r.must(next.finish())
	r.wantRows("select count(*), count(distinct id) from raw.gated", "1000|1000")
	r.wantRows("select status from raw._dataload_loads where target_table = 'raw.gated' order by started_at",
		"interrupted", "succeeded")
	r.wantNoLeftovers("gated", "shop__orders")
}
