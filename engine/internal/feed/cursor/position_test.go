package cursor

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/internal/commit"
	"terraform-provider-dataload/engine/internal/feed"
	"terraform-provider-dataload/engine/internal/ledger"
	"terraform-provider-dataload/engine/internal/schema"
	"terraform-provider-dataload/engine/plan"
)

// loaded is a table with an integer cursor, whose last load reached 100.
func loaded(t *testing.T, lookback string) *schema.Schema {
	t.Helper()
	column := driver.Column{Name: "n", Type: driver.Type{Kind: driver.Bigint}, Order: driver.ByValue}
	c, err := schema.OrderCursor(column, plan.Table{Lookback: lookback})
	if err != nil {
		t.Fatal(err)
	}
	c.TargetOrders = true
	s := &schema.Schema{Strategy: plan.Merge, Cursor: c}
	s.Existing.Columns = []driver.TargetColumn{{Name: "n"}}
	s.Existing.Entry = &ledger.Entry{Position: "100", Progress: ledger.Progress{Newest: "100"}}
	return s
}

func TestPositionFallsBackOnlyWhenRowsAreGone(t *testing.T) {
	for _, c := range []struct {
		recorded, newest, want string
		lowered                bool
	}{
		{"100", "100", "100", false},
		{"100", "99", "99", true},
		{"100", "", "", true},
		{"100", "250", "100", false},
		{"90", "90", "100", false},
		{"120", "110", "100", false},
		{"", "", "100", false},
	} {
		s := loaded(t, "")
		s.Existing.Entry.Progress.Newest = c.recorded
		got := placeOf(feed.State{Schema: s, Measure: commit.Measure{Newest: c.newest}})
		if got.position != c.want || got.lowered != c.lowered {
			t.Errorf("%+v: got %q, lowered %v", c, got.position, got.lowered)
		}
	}
}

func TestLowerBound(t *testing.T) {
	for _, c := range []struct{ position, lookback, start, want string }{
		{"", "", "", ""},
		{"", "10", "50", "50"},
		{"100", "", "50", "100"},
		{"100", "10", "50", "90"},
		{"100", "10", "95", "95"},
		{"100", "10", "200", "90"},
		{"5", "10", "", "-5"},
	} {
		s := loaded(t, c.lookback)
		s.Cursor.Start = c.start
		if got := (place{Schema: s}).lowerBound(c.position); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestBackfillRunsOnce(t *testing.T) {
	p := place{Schema: loaded(t, "")}
	p.Cursor.Backfill = plan.Backfill{Start: "1", End: "5"}
	want := driver.Range{
		Bounds: []driver.Bound{{Is: driver.AtLeast, Value: "1"}, {Is: driver.Below, Value: "5"}},
		Nulls:  driver.WithoutNulls,
	}
	if !p.backfillRuns() || !cmp.Equal(p.backfillSpan(), want) {
		t.Errorf("a new backfill: runs %v, over %v", p.backfillRuns(), p.backfillSpan())
	}
	p.Existing.Entry.Progress.BackfillStart, p.Existing.Entry.Progress.BackfillEnd = "1", "5"
	if p.backfillDue() {
		t.Error("it is due a second time")
	}
	p.Rebuild = true
	if p.backfillRuns() {
		t.Error("it runs although the rebuild reads everything")
	}
	p.Cursor.Start = "50"
	if !p.backfillRuns() {
		t.Error("it does not run although the rebuild starts above it")
	}
}

func TestRowsThatGiveWayDoSoInOneCommit(t *testing.T) {
	p := place{Schema: loaded(t, "")}
	p.Cursor.Source.Indexed = true
	if got := p.commits().Kind; got != plan.BySize {
		t.Errorf("an indexed cursor: got %q", got)
	}
	p.Rebuild = true
	if got := p.commits(); got != (plan.Commits{Kind: plan.Once}) {
		t.Errorf("a rebuild: got %+v", got)
	}
}

func TestTheFutureIsByTheSourcesClock(t *testing.T) {
	now := time.Date(2026, 3, 1, 23, 30, 0, 0, time.UTC).In(time.FixedZone("", 3600))
	for _, c := range []struct {
		kind              driver.Kind
		position, horizon string
		tooHigh           bool
	}{
		{driver.Timestamptz, "2026-03-02 10:00:00+00", "2026-03-01 23:30:00+00", false},
		{driver.Timestamp, "2026-03-04 00:00:00", "2026-03-02 00:30:00", true},
		{driver.Date, "2026-03-03", "2026-03-02", false},
		{driver.Date, "2206-03-01", "2026-03-02", true},
		{driver.Bigint, "99999999999999", "", false},
	} {
		s := loaded(t, "")
		s.Cursor.Source.Type.Kind, s.Existing.Entry = c.kind, &ledger.Entry{Position: c.position}
		got := (&Feed{now: now}).place(feed.State{Schema: s})
		if got.horizon != c.horizon || got.tooHigh != c.tooHigh || (got.position == "") != c.tooHigh {
			t.Errorf("%+v: got the horizon %q and the position %q", c, got.horizon, got.position)
		}
	}
}
