package postgres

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
		Log:           d,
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
		Changes:   r,
	}
}

func (s *session) Abilities() driver.InspectionAbilities {
	return driver.InspectionAbilities{
		CheckLoad:     s.CheckLoad,
		BlockingViews: s.BlockingViews,
		Cascades:      s.Cascades,
		FindType:      s.FindType,
	}
}
