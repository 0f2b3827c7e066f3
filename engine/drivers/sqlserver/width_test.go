package sqlserver

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"terraform-provider-dataload/engine"
	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/plan"
)

func TestTheSizesOfTypes(t *testing.T) {
	for declaration, bytes := range map[string]int{
		"decimal(9,2)": 5, "numeric(10,0)": 9, "decimal(28,9)": 13, "decimal(38,9)": 17, "time(2)": 3, "time(7)": 5,
		"datetime2(3)": 7, "datetimeoffset(6)": 10, "binary(8)": 8, "nchar(10)" + collated: 20, "bigint": 8,
		"nvarchar(4000)" + collated: 0, "varbinary(max)": 0,
	} {
		if got := bitsOf(declaration); got != 8*bytes {
			t.Errorf("%s takes %d bits", declaration, got)
		}
	}
}

func TestATableThatIsTooWideIsRefusedAtPlan(t *testing.T) {
	for _, test := range []struct {
		declaration string
		count       int
		refusal     string
	}{
		{"bit", 1021, ""}, {"bit", 1023, "a table in SQL Server can have 1024"},
		{"decimal(38,9)", 469, ""}, {"decimal(38,9)", 470, "needs 8074 bytes"},
	} {
		columns := slices.Repeat([]column{declared("", test.declaration)}, test.count)
		for i := range columns {
			columns[i].name = fmt.Sprint("c", i)
		}
		source, target := newFakeSource(t, columns...), newFakeServer(t)
		source.on("family_guid", textResult([]string{"shop", "F-1"}))
		target.on("Updateability", textResult(strings.Fields("etl READ_WRITE 5 1 1 1 1 1 1 1")))
		loader := engine.New(engine.Options{Drivers: []driver.Driver{Driver{}}})
		_, err := loader.PlanNew(t.Context(), plan.Table{
			Source: plan.Source{Name: "shop", From: source.connection(), To: target.connection()}, Table: "raw.orders",
		})
		must(t, loader.Close())
		if test.refusal == "" {
			must(t, err)
		} else {
			wantFailure(t, err, "exclude_columns", test.refusal)
		}
	}
}
