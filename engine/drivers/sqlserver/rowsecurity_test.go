package sqlserver

import (
	"errors"
	"testing"

	"terraform-provider-dataload/engine/driver"
)

func TestAPolicyIsRefusedUntilAccepted(t *testing.T) {
	s := newFakeSource(t, identityKey())
	earlier := s.relation(driver.Selection{})
	s.on("sys.security_predicates", textResult([]string{"policy", "raw", "orders", "by tenant"}))
	query := driver.Query{Fields: []driver.Field{{Name: identityKey().name, Type: identityKey().portable()}}}
	wantFailure(t, earlier.Read(t.Context(), query, checkedAllocator(t), nil), "row_security", "by tenant")
	for _, sql := range []string{"", "select count(*) n from raw.orders"} {
		_, err := s.open().Select(t.Context(), driver.Selection{Table: "raw.orders", SQL: sql})
		wantFailure(t, err, "row_security", "by tenant")
		s.relation(driver.Selection{SQL: sql, AcceptRowSecurity: true})
	}
}

func TestAMaskedColumnIsRefusedUnlessLeftOut(t *testing.T) {
	s := newFakeSource(t, identityKey(), declared("pay", "int"))
	s.on("sys.security_predicates", textResult([]string{"mask", "raw", "orders", "pay"}))
	r := s.relation(driver.Selection{})
	if columns := r.Describe().Columns; columns[0].Doubt != nil || columns[1].Doubt == nil {
		t.Fatalf("described as %+v", columns)
	}
	read := func(name string) error {
		return r.Read(t.Context(), driver.Query{Fields: []driver.Field{field(t, name, "integer")}},
			checkedAllocator(t), nil)
	}
	must(t, read("id"))
	wantFailure(t, read("pay"), "row_security", `"pay"`, "UNMASK")
}

func TestAnAcceptedMaskHidesNoChange(t *testing.T) {
	pay := declared("pay", "int")
	s := newFakeSource(t, identityKey(), pay)
	r := s.relation(driver.Selection{AcceptRowSecurity: true})
	query := driver.Query{Fields: []driver.Field{field(t, "id", "integer"), field(t, "pay", "integer")}, Cursor: "pay"}
	for hash, want := range map[string]error{"0": errors.ErrUnsupported, "-17": nil} {
		s.on("HASHBYTES", textResult([]string{hash}))
		if _, err := r.HashRows(t.Context(), query.Fields); !errors.Is(err, want) {
			t.Fatalf("a row whose hash is shown as %s gave %v", hash, err)
		}
	}
	s.on("sys.masked_columns", textResult([]string{"pay"}))
	_, _, err := r.Seek(t.Context(), query, driver.Place{})
	wantFailure(t, err, "row_security", "cursor_column")
}
