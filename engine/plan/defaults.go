package plan

import (
	"cmp"
	"net"
	"slices"
	"strconv"
	"strings"
)

// WithDefaults fills in what the table leaves to its source, and then the fixed defaults. The
// strategy, the threads and OnMissing stay zero when neither sets them. The source's Lookback stays where it is, since
// only the cursor's type says whether it applies.
func (t Table) WithDefaults() Table {
	if t.InheritsChanges() {
		t.Changes = t.Source.Changes
		t.Changes.Table = t.fill(t.Changes.Table)
	}
	t = withChangeDefaults(t)
	t.WriteStrategy = cmp.Or(t.WriteStrategy, t.Source.WriteStrategy)
	t.LoadWhen = cmp.Or(t.LoadWhen, t.Source.LoadWhen, Changed)
	t.Verify = cmp.Or(t.Verify, t.Source.Verify, VerifyAuto)
	t.OnMissing = cmp.Or(t.OnMissing, t.Source.OnMissing)
	t.RowSecurity = cmp.Or(t.RowSecurity, t.Source.RowSecurity, RefuseRowSecurity)
	t.Read = withReadDefaults(t.Read, t.Source.Read)
	t.NullCursor = cmp.Or(t.NullCursor, IncludeNulls)
	t.OnSchemaChange = cmp.Or(t.OnSchemaChange, t.Source.OnSchemaChange, Evolve)
	t.OnDestroy = cmp.Or(t.OnDestroy, t.Source.OnDestroy, KeepTable)
	t.NoMetadataColumns = t.NoMetadataColumns || t.Source.NoMetadataColumns && !t.MetadataColumns
	return t
}

// InheritsChanges reports whether the source has Changes, and none of the table's own settings asks for another way to
// load it. The table itself may still be unable to follow them, which a plan finds out.
func (t Table) InheritsChanges() bool {
	defaults := t.Source.Changes
	switch {
	case defaults.From == "" || t.Changes.From != "":
		return false
	case cmp.Or(t.WriteStrategy, Merge) != Merge || t.OnMissing != "" || t.Backfill != Backfill{}:
		return false
	case defaults.From == FromRows:
		return t.CursorColumn == "" || defaults.OrderColumn == "" || t.CursorColumn == defaults.OrderColumn
	}
	return t.CursorColumn == "" && t.SQL == "" && t.Files == "" && t.Limit == 0 && len(t.Partitions) == 0 && !t.RowID
}

func withChangeDefaults(t Table) Table {
	if t.Changes.From == "" {
		return t
	}
	t.WriteStrategy, t.Changes.OnDelete = Merge, cmp.Or(t.Changes.OnDelete, DeleteRows)
	if t.Changes.From == FromRows {
		t.CursorColumn = cmp.Or(t.CursorColumn, t.Changes.OrderColumn)
		// A change with no place in the order would be applied again by every load.
		if t.CursorColumn != "" && t.Files == "" {
			t.NullCursor = cmp.Or(t.NullCursor, FailOnNulls)
		}
	}
	return t
}

func withReadDefaults(r, defaults Read) Read {
	return Read{
		Threads:             cmp.Or(r.Threads, defaults.Threads),
		SplitColumn:         cmp.Or(r.SplitColumn, defaults.SplitColumn),
		LockCheck:           cmp.Or(r.LockCheck, defaults.LockCheck),
		CountRows:           cmp.Or(r.CountRows, defaults.CountRows),
		MaxTextSize:         cmp.Or(r.MaxTextSize, defaults.MaxTextSize),
		MaxBinarySize:       cmp.Or(r.MaxBinarySize, defaults.MaxBinarySize),
		FetchRows:           cmp.Or(r.FetchRows, defaults.FetchRows),
		MaxBatchMemory:      cmp.Or(r.MaxBatchMemory, defaults.MaxBatchMemory),
		LongColumnThreshold: cmp.Or(r.LongColumnThreshold, defaults.LongColumnThreshold),
		CursorBounds:        cmp.Or(r.CursorBounds, defaults.CursorBounds),
	}
}

// HasPosition reports whether the table's loads record how far they have come.
func (t Table) HasPosition() bool {
	t = t.WithDefaults()
	return t.CursorColumn != "" || t.Changes.Follows()
}

// Follows reports whether the table is copied once, and then kept level by changes from elsewhere.
func (c Changes) Follows() bool { return c.From == FromWAL || c.From == FromTable }

// Operations returns the values of the operation column, in lower case. A default gives way to the other list.
func (c Changes) Operations() (upserts, deletes []string) {
	lower := func(values []string) (lowered []string) {
		for _, value := range values {
			lowered = append(lowered, strings.ToLower(strings.TrimSpace(value)))
		}
		return lowered
	}
	upserts, deletes = lower(c.UpsertValues), lower(c.DeleteValues)
	if len(c.UpsertValues) == 0 {
		upserts = slices.DeleteFunc([]string{"i", "u", "insert", "update", "upsert"}, func(value string) bool {
			return slices.Contains(deletes, value)
		})
	}
	if len(c.DeleteValues) == 0 {
		deletes = slices.DeleteFunc([]string{"d", "delete"}, func(value string) bool {
			return slices.Contains(upserts, value)
		})
	}
	return upserts, deletes
}

// References lists the fields that lead to secrets, set or not.
func (c Connection) References() []string {
	return []string{
		c.URLFrom, c.PasswordFrom, c.TokenFrom, c.ODBC.ConnectionStringFrom, c.KeyPassphraseFrom, c.SSH.PrivateKeyFrom,
		c.SSH.PassphraseFrom,
	}
}

// Address is host:port.
func (s SSH) Address() string { return net.JoinHostPort(s.Host, strconv.Itoa(cmp.Or(s.Port, 22))) }
