package sqlserver

import (
	"slices"
	"strings"
	"testing"

	"terraform-provider-dataload/engine"
	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/plan"
)

func (s *fakeServer) connection() plan.Connection {
	return plan.Connection{URL: "sqlserver://etl@" + s.address + "/shop?encrypt=disable"}
}

// loadInto has the engine load a source's one row into a new table, and returns the server that has that.
func loadInto(t *testing.T, source *fakeServer, columns ...column) *fakeServer {
	source.on("COUNT_BIG", textResult([]string{"1", "5"}))
	source.on("used_pages", textResult([]string{"1"}))
	source.on("family_guid", textResult([]string{"shop", "F-1"}))
	target := newFakeServer(t,
		append(columns, declared("_load_id", "nvarchar(max)"),
			declared("_loaded_at", "datetimeoffset(6)"), declared("_deleted_at", "datetimeoffset(6)"),
			declared("_dataload_hash", "bigint"))...)
	target.on("OBJECT_ID(N'[raw].[sales]') ORDER BY", textResult())
	target.on("Updateability", textResult(strings.Fields("etl READ_WRITE 5 1 1 1 1 1 1 1")))
	target.on("SELECT COUNT_BIG(*)", textResult([]string{"1"}))

	loader := engine.New(engine.Options{Drivers: []driver.Driver{Driver{}}, Allocator: checkedAllocator(t)})
	defer func() { must(t, loader.Close()) }()
	proposal, err := loader.Plan(t.Context(), plan.Table{
		Source: plan.Source{Name: "shop", Schema: "raw", From: source.connection(), To: target.connection()},
		Table:  "raw.orders", TargetTable: "sales",
	})
	must(t, err)
	target.wantScript()
	_, err = loader.Apply(t.Context(), proposal)
	must(t, err)
	return target
}

func TestTheEngineLoadsOneServerIntoAnother(t *testing.T) {
	const price, seen = "0000000001000000", "00b4000002000000"
	columns := []column{declared("price", "money"), declared("seen", "datetime")}
	source := newFakeSource(t, append(columns, declared("name", "varchar(9)"))...)
	sent := append(columns, declared("", "varbinary(8000)"), declared("", "bigint"))
	source.on("SELECT [orders].[price]", result(sent, []string{price, seen, hexUTF16("Zoë"), "0500000000000000"}))
	target := loadInto(t, source, append(columns, declared("name", "nvarchar(9)"))...)

	wantAll(t, slices.Concat(target.rows()...)[:3], price, seen, hexUTF16("Zoë"))
	for _, part := range []string{
		"([price] money NULL, [seen] datetime NULL, [name] nvarchar(9) COLLATE Latin1_General_100_BIN2 NULL, ",
		"@newname = N'sales'",
	} {
		if len(target.sent(part)) != 1 {
			t.Errorf("no one statement holds %s", part)
		}
	}
	wantAll(t, source.sent("COMMIT TRANSACTION"))
}
