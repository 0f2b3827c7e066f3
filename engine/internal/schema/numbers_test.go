package schema_test

import (
	"strings"
	"testing"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/internal/schema"
)

func loose(f *schema.Facts) {
	f.Source.Columns[2].Type, f.Source.Columns[2].Loose = driver.WidestDecimal(driver.UsualScale), true
}

func measured(scale int) edit {
	return func(f *schema.Facts) { f.Numbers = map[string]driver.Type{"qty": driver.WidestDecimal(scale)} }
}

func inexact(rule driver.InexactRule) edit {
	return func(f *schema.Facts) { f.Table.OnInexact = map[string]driver.InexactRule{"*": rule} }
}

func TestATypeIsChosenForTheDigits(t *testing.T) {
	byQuantity := func(f *schema.Facts) { f.Table.CursorColumn = "qty" }
	for _, c := range []struct {
		digits schema.Digits
		edits  []edit
		want   string
	}{
		{schema.Digits{Whole: 29, Places: 9}, nil, "decimal(38,9)"},
		{schema.Digits{Whole: 18, Places: 10}, nil, "decimal(38,20)"},
		{schema.Digits{Whole: 1, Places: 24}, nil, "decimal(38,28)"},
		{schema.Digits{Whole: 38}, nil, "decimal(38,0)"},
		{schema.Digits{Whole: 22, Places: 16}, nil, "decimal(38,16)"},
		{schema.Digits{Whole: 23, Places: 16}, nil, "text"},
		{schema.Digits{Whole: 23, Places: 16}, []edit{inexact(driver.RoundInexact)}, "decimal(38,9)"},
		{schema.Digits{Whole: 39}, []edit{inexact(driver.RoundInexact)}, "text"},
		{schema.Digits{Whole: 39}, []edit{byQuantity}, "decimal(38,9)"},
		{schema.Digits{NotFinite: true}, nil, "text"},
		{schema.Digits{NotFinite: true}, []edit{inexact(driver.NullInexact)}, "decimal(38,9)"},
	} {
		s := mustMake(t, orders(append(c.edits, loose)...))
		if got := s.TypeFor(s.Sizable()[0], c.digits); got.String() != c.want {
			t.Errorf("%+v: got %s, want %s", c.digits, got, c.want)
		}
	}
}

func TestALooseColumnKeepsItsType(t *testing.T) {
	unmeasured := func(f *schema.Facts) { f.Numbers = nil }
	for want, edits := range map[string][]edit{
		"text":           {becomes(driver.Text), loaded(t), loose},
		"decimal(38,20)": {loose, measured(20), loaded(t), unmeasured},
		"decimal(38,9)":  {loose, measured(20), loaded(t), unmeasured, rebuilt},
	} {
		if got := mustMake(t, orders(edits...)).Columns[2].Type; got.String() != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestNumbersStoredAsTextAreWrittenAnew(t *testing.T) {
	allText := func(f *schema.Facts) { f.Dialect.TypeName = func(driver.Type) string { return "text" } }
	facts := orders(byCursor, loose, allText, loaded(t), measured(20))
	for i := range facts.Existing.Columns {
		facts.Existing.Columns[i].Native, facts.Existing.Columns[i].Type = "text", driver.Type{Kind: driver.Text}
	}
	s := mustMake(t, facts)
	if got := strings.Join(s.Evolution.Fresh, ","); got != "qty" {
		t.Errorf("%q are written anew", got)
	}
	facts.Existing.Entry, facts.Numbers = new(s.NextEntry()), nil
	if s = mustMake(t, facts); s.Reshapes() || s.Columns[2].Type.Scale != 20 {
		t.Errorf("the next load has %s, and %+v", s.Columns[2].Type, s.Evolution.Changes)
	}
}

func TestTimesThatMayBeTooFine(t *testing.T) {
	finer := func(f *schema.Facts) {
		f.Source.Columns[1] = column("at", driver.Timestamp)
		f.Source.Columns[1].Finer = true
	}
	if s := mustMake(t, orders(finer, byCursor)); !s.MayBeTooFine(s.Columns[1]) || !s.Cursor.TargetOrders {
		t.Errorf("with no rule: %+v", s.Cursor)
	}
	s := mustMake(t, orders(finer, byCursor, inexact(driver.RoundInexact)))
	if s.MayBeTooFine(s.Columns[1]) || s.Cursor.TargetOrders || s.Columns[0].Leeway != nil {
		t.Errorf("with a rule: %+v", s.Columns)
	}
}
