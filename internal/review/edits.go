package review

import (
	"bytes"
	"maps"
	"slices"
)

// computed are the attributes that follow from the others.
var computed = []string{
	"handle", "server", "protection", "tables", "skipped", "id", "load", "effects", "target_columns", "cursor_max",
	"rows_loaded", "load_id",
}

// edits names the settings that an update changes.
func (r resourceChange) edits() []string {
	if !r.does("update") {
		return nil
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.Change.Before)), func(name string) bool {
		return slices.Contains(computed, name) || bytes.Equal(r.Change.Before[name], r.Change.After[name])
	})
}

func (r resourceChange) editList() markdown {
	var names []markdown
	for _, name := range r.edits() {
		names = append(names, code(name))
	}
	return list(names, ", ", len(names))
}

// joinTakeovers makes one change of a table's resource that goes and a new one for the same table, as after a
// rename with no moved block.
func joinTakeovers(changes []resourceChange) []resourceChange {
	identity := func(r resourceChange, action string, values attributes) (key [3]string, ok bool) {
		key = [3]string{values.text("source"), values.text("table"), values.text("id")}
		return key, r.Type == tableType && slices.Equal(r.Change.Actions, []string{action}) &&
			!slices.Contains(key[:], "")
	}
	leaving := map[[3]string]resourceChange{}
	for _, r := range changes {
		if key, ok := identity(r, "delete", r.Change.Before); ok && !dropsOnDestroy(r.Change.Before) {
			leaving[key] = r
		}
	}
	changes, replaced := slices.Clone(changes), map[string]bool{}
	for i, r := range changes {
		key, ok := identity(r, "create", r.Change.After)
		if former, found := leaving[key]; ok && found {
			r.PreviousAddress, r.Change.Before, r.Change.BeforeSensitive = former.Address, former.Change.Before,
				former.Change.BeforeSensitive
			changes[i], replaced[former.Address] = r, true
		}
	}
	return slices.DeleteFunc(changes, func(r resourceChange) bool { return replaced[r.Address] })
}
