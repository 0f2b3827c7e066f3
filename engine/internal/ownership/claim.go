// Package ownership decides which table in a target is a resource's own, locks it, and follows it through renames.
package ownership

import (
	"fmt"
	"slices"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/internal/ledger"
	"terraform-provider-dataload/engine/internal/schema"
)

// claim refuses a table that none of the owners loaded, unless it is a user's and may be adopted.
// A name with no table is free.
func claim(
	dialect *driver.Dialect, existing schema.ExistingTable, adopt bool, owners ...ledger.Owner,
) (schema.ExistingTable, error) {
	const elsewhere = "Set target_table, or the source's schema, to load somewhere else. " +
		"If the table is no longer needed, drop it."
	refusal := &driver.Error{
		Attribute: "target_table", Fix: "Set adopt_existing = true to load into it as it is defined. " + elsewhere,
	}
	switch entry := existing.Entry; {
	case !existing.Exists():
		return existing, nil
	case entry != nil && !slices.Contains(owners, entry.Owner):
		refusal.What, refusal.Fix = fmt.Sprintf("%s belongs to another resource", existing.Name), elsewhere
		refusal.Why = fmt.Sprintf("It is loaded from table %q of the source named %q.", entry.Owner.Table,
			entry.Owner.Source)
		if entry.Owner.Source == owners[0].Source {
			refusal.Fix += " If two schemas have a table of this name, " +
				`set table_names = "{source}__{schema}__{table}" on the source.`
		}
		return existing, refusal
	case entry != nil && entry.Definition.Adopted && adopt:
		return existing, nil
	case entry == nil || entry.Definition.Adopted:
		refusal.What = fmt.Sprintf("%s exists, and this provider did not create it", existing.Name)
	case !entry.Progress.Reshaping && wasSwapped(dialect, existing):
		refusal.What = fmt.Sprintf("%s is not the table that this provider created", existing.Name)
		refusal.Why = "It lacks the columns that the last load left, so someone has replaced it."
	default:
		return existing, nil
	}
	if !adopt {
		return existing, refusal
	}
	existing.Unclaimed, existing.Entry = true, &ledger.Entry{
		Owner: owners[0], Definition: ledger.Definition{Adopted: true},
	}
	return existing, nil
}

// wasSwapped goes by _load_id where the table has one, and otherwise by every loaded column.
func wasSwapped(dialect *driver.Dialect, existing schema.ExistingTable) bool {
	anyMissing := false
	for _, recorded := range existing.Entry.Definition.Columns {
		_, remains := dialect.FindColumn(existing.Columns, recorded.Name)
		if !recorded.Kept && recorded.Source == "" && recorded.Name == schema.LoadID.Name {
			return !remains
		}
		anyMissing = anyMissing || !remains && !recorded.Kept
	}
	return anyMissing
}
