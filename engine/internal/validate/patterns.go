package validate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/plan"
)

var placeholder = regexp.MustCompile(`\{[^{}]*\}`)

func validateTableNames(pattern string) error {
	if pattern == "" {
		return nil
	}
	return validatePattern("table_names", pattern, "{source}__{schema}__{table}",
		plan.SourcePlaceholder, plan.SchemaPlaceholder, plan.TablePlaceholder)
}

// validateDefaultChanges is for a source's, whose change table is a pattern.
func validateDefaultChanges(changes plan.Changes) error {
	if err := validateChanges(plan.Table{Changes: changes}); err != nil || changes.From != plan.FromTable {
		return err
	}
	return validatePattern("changes.table", changes.Table, "{schema}.{table}_changes",
		plan.SchemaPlaceholder, plan.TablePlaceholder)
}

// validatePattern checks one that must give each table a name of its own.
func validatePattern(attribute, pattern, example string, known ...string) error {
	failure := &driver.Error{
		Attribute: attribute, Why: "It may have " + strings.Join(known, ", ") + ".",
		Fix: fmt.Sprintf("Write it as in %q.", example),
	}
	for _, found := range placeholder.FindAllString(pattern, -1) {
		if !slices.Contains(known, found) {
			failure.What = fmt.Sprintf("%s has the unknown placeholder %s", attribute, found)
			return failure
		}
	}
	if !strings.Contains(pattern, plan.TablePlaceholder) {
		failure.What, failure.Why = attribute+" lacks "+plan.TablePlaceholder, "It would be the same for every table."
		return failure
	}
	return nil
}
