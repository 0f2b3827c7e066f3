package mysql

import (
	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/sqlsource"
)

func (d *database) Abilities() driver.Abilities {
	return driver.Abilities{
		KeyPassphrase: true,
		Tunnel:        true,
		Source:        d,
		Identity:      d.Identity,
		TablesIn:      d.TablesIn,
		Target:        d,
	}
}

func (r *relation) Abilities() driver.RelationAbilities {
	return driver.RelationAbilities{
		HashRows:  r.HashRows,
		Now:       r.clock.Now,
		Split:     sqlsource.Splitting(r.split),
		Estimate:  r.Estimate,
		Unfit:     r.Unfit,
		MatchKeys: r.MatchKeys,
	}
}

func (s *session) Abilities() driver.InspectionAbilities {
	return driver.InspectionAbilities{
		CheckLoad:     s.CheckLoad,
		CheckColumns:  s.CheckColumns,
		BlockingViews: s.BlockingViews,
		Cascades:      s.Cascades,
	}
}
