package schema

import (
	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/plan"
)

// keepCustomType gives a column the target's type of the same name as its own, where that takes all its values.
// Otherwise the column has its portable type. One that exists stays whichever of the two it is.
func (s *Schema) keepCustomType(column *Column) {
	found := s.FoundTypes[column.Source.Name]
	if found.Native == "" {
		return
	}
	existing, exists := s.existingColumn(*column)
	stays := exists && (s.Adopted || !s.Rebuild)
	keeps, warning := found.Usable && len(found.MissingLabels) == 0, plan.EnumLandsAsText
	switch {
	case stays && s.sameType(driver.Field{Native: found.Native}, existing):
		keeps, warning = true, plan.EnumLacksLabel
	case stays && existing.Type.Kind != "":
		return
	}
	if keeps {
		column.Native, column.Raw = found.Native, found.Raw
	}
	if len(found.MissingLabels) > 0 {
		s.LabelWarnings = append(s.LabelWarnings, plan.Warning{
			Kind: warning, Columns: []string{column.Name}, Name: found.Native, Detail: found.MissingLabels[0],
		})
	}
}
