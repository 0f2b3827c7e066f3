package schema

import (
	"slices"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/plan"
)

// keepsHashes reports whether each row is to hold the source's hash of it, by which a load finds the rows that differ.
// An appended row is never updated, so it could not be given a new one.
func (s *Schema) keepsHashes() bool {
	if !s.Rules.KeepsHashes || s.Pulls || s.Table.NoMetadataColumns || s.Strategy == plan.Append {
		return false
	}
	_, has := s.Dialect.FindColumn(s.Existing.Columns, driver.HashField.Name)
	if !has && !s.hasRoomFor(len(s.Columns)+len(s.Stamps)+1) {
		return false
	}
	return has || s.Table.Verify != plan.VerifyNever || !s.Table.HasPosition() || s.Strategy == plan.Replace
}

// Hashed reports whether the table has the column driver.HashField.
func (s *Schema) Hashed() bool { return slices.Contains(s.Stamps, driver.HashField) }

// chooseMending decides whether a replace table keeps the rows that are right. After an edit or a change of columns few
// would be, so it is loaded anew. So is one with no key and no stamps, whose rows could not be told from new copies,
// or no room for the column that pairs them.
func (s *Schema) chooseMending() error {
	s.Identity = s.Key
	if s.Strategy != plan.Replace {
		return nil
	}
	if key, err := s.loadedAll("", s.sourceKey()); err == nil && s.isEnforced(key) {
		s.Identity = key
	}
	limited := s.Cursor != nil && s.Table.Limit > 0
	pairs := len(s.Stamps) > 0 && s.hasRoomFor(s.width()+1)
	s.Mends = s.Rules.SeesMissing && !limited && s.Existing.Exists() && !s.Existing.Unclaimed && !s.Rebuild &&
		!s.Evolution.Edited && !s.Evolution.Drifted && len(s.Edits()) == 0 && (len(s.Identity) > 0 || pairs)
	return nil
}

// Given returns the schema of a load whose plan has counted the rows that differ, if it has. A replace table with no
// row that is right is loaded anew, which is far cheaper, unless that would lose values that are not ours.
func (s *Schema) Given(counted *plan.Counted) *Schema {
	switch {
	case counted == nil:
	case counted.NoneRight && !s.Adopted && len(s.Evolution.Kept) == 0:
		reloading := *s
		reloading.Mends = false
		return &reloading
	case counted.Surplus > 0:
		return s.Marking()
	}
	return s
}

// Reshapes reports whether the load changes the table's columns, other than by adding _deleted_at.
func (s *Schema) Reshapes() bool {
	return slices.ContainsFunc(s.Evolution.Changes, func(change ColumnChange) bool {
		return change.Effect.Kind != plan.AddColumn || change.Effect.Column != DeletedAt.Name
	})
}

// Verifies reports whether the whole table is ever compared.
func (s *Schema) Verifies() bool { return s.Table.Verify != plan.VerifyNever }
