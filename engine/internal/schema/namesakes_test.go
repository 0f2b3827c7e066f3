package schema_test

import (
	"errors"
	"strings"
	"testing"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/internal/schema"
	"terraform-provider-dataload/engine/plan"
)

func withStamps(f *schema.Facts)    { f.Table.NoMetadataColumns = false }
func withoutStamps(f *schema.Facts) { f.Table.NoMetadataColumns = true }

func alsoHas(names ...string) edit {
	return func(f *schema.Facts) {
		for _, name := range names {
			f.Source.Columns = append(f.Source.Columns, column(name, driver.Text))
		}
	}
}

func TestASourcesColumnsMakeWayForStamps(t *testing.T) {
	marks := func(f *schema.Facts) { f.Rules.Removal = plan.MarkDeleted }
	seesMissing := func(f *schema.Facts) { f.Rules.SeesMissing = true }
	id, versions := alsoHas("_load_id"), alsoHas("_valid_from", "_valid_to")
	for name, c := range map[string]struct {
		edits []edit
		// want has the names after the table's own, with "<" before a source's column.
		want string
	}{
		"no stamps":   {[]edit{id}, "_load_id<_load_id"},
		"stamps":      {[]edit{id, withStamps}, "_source_load_id<_load_id _load_id _loaded_at"},
		"in capitals": {[]edit{alsoHas("_LOAD_ID"), withStamps}, "_source_load_id<_LOAD_ID _load_id _loaded_at"},
		"loaded twice": {
			[]edit{alsoHas("_source_load_id"), id, withStamps},
			"_source_load_id<_source_load_id _source_load_id_2<_load_id _load_id _loaded_at",
		},
		"gained later": {
			[]edit{byCursor, withStamps, loaded(t), id}, "_source_load_id<_load_id _load_id _loaded_at",
		},
		"stamps turned off": {
			[]edit{byCursor, id, withStamps, loaded(t), withoutStamps}, "_source_load_id<_load_id _load_id _loaded_at",
		},
		"stamps turned on, replaced": {
			[]edit{id, loaded(t), withStamps}, "_source_load_id<_load_id _load_id _loaded_at",
		},
		"versions, merged": {[]edit{byCursor, versions}, "_valid_from<_valid_from _valid_to<_valid_to"},
		"versions, versioned": {
			[]edit{versions, by(plan.SCD2)},
			"_source_valid_from<_valid_from _source_valid_to<_valid_to _valid_from _valid_to",
		},
		"marks, merged": {
			[]edit{byCursor, seesMissing, withStamps, alsoHas("_deleted_at")},
			"_deleted_at<_deleted_at _load_id _loaded_at",
		},
		"marks, marked": {
			[]edit{byCursor, marks, alsoHas("_deleted_at")}, "_source_deleted_at<_deleted_at _deleted_at",
		},
		"adopted with one column": {[]edit{id, loaded(t), adopted, withStamps}, "_load_id<_load_id"},
		"adopted with both": {
			[]edit{id, withStamps, loaded(t), adopted}, "_source_load_id<_load_id _load_id _loaded_at",
		},
	} {
		var names []string
		for _, planned := range mustMake(t, orders(c.edits...)).PlanColumns()[3:] {
			names = append(names, strings.TrimSuffix(planned.Name+"<"+planned.SourceName, "<"))
		}
		if got := strings.Join(names, " "); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestAStampNeverTakesAColumnWithLoadedValues(t *testing.T) {
	for name, edits := range map[string][]edit{
		"stamps turned on": {byCursor, alsoHas("_load_id"), loaded(t), withStamps},
		"renamed to one":   {withStamps, renamed("_load_id")},
	} {
		_, err := schema.New(orders(edits...))
		if failure, ok := errors.AsType[*driver.Error](err); !ok || !strings.Contains(failure.What, "the load adds") {
			t.Errorf("%s: %v", name, err)
		}
	}
}
