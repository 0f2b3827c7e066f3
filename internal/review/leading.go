package review

import (
	"terraform-provider-dataload/engine/plan"
)

// The sections here come first, since a reviewer must not miss them.

// having returns the addresses of the tables with an effect.
func (r review) having(kind plan.EffectKind) (addresses []markdown) {
	for _, t := range r.tables {
		if t.effects.has(kind) {
			addresses = append(addresses, code(t.Address))
		}
	}
	return addresses
}

// grouped says once what many tables share, as they do a connection's trouble. format takes their addresses and that.
func (r review) grouped(format string, describe func(table) []markdown) (items []markdown) {
	var texts []markdown
	addresses := map[markdown][]markdown{}
	for _, t := range r.tables {
		for _, text := range describe(t) {
			if addresses[text] == nil {
				texts = append(texts, text)
			}
			addresses[text] = append(addresses[text], code(t.Address))
		}
	}
	for _, text := range texts {
		items = append(items, sprintf(format, list(addresses[text], ", ", 3), text))
	}
	return items
}

// details gives those of a table's effects of one kind.
func details(kind plan.EffectKind) func(table) []markdown {
	return func(t table) (texts []markdown) {
		for _, effect := range t.effects.all(kind) {
			texts = append(texts, t.detail(effect.Detail))
		}
		return texts
	}
}

// elsewhere has one item for the tables, so that a source with many leaves room for the destructive changes.
func (r review) elsewhere() section {
	s := section{opening: "### Points elsewhere\n\n", noun: "change of database", items: r.moves}
	if addresses := r.having(plan.ChangeSource); len(addresses) > 0 {
		s.items = append(s.items, sprintf("- **Changes source** %s: the rows so far came from another database. "+
			"Any that this one lacks count as gone, and any that differ as changed.", list(addresses, ", ", mostNamed)))
	}
	return s
}

func (r review) losses() section {
	full := section{opening: "### Drops or rebuilds data\n\n", noun: "**destructive** change"}
	brief := full
	for _, t := range r.tables {
		for _, loss := range t.losses() {
			line := sprintf("- **%s** %s", loss.kind, code(t.Address))
			full.items, brief.items = append(full.items, line+": "+loss.detail), append(brief.items, line)
		}
	}
	if full.size() < commentLimit-2*noticeRoom {
		return full
	}
	brief.opening += "There are too many to give their details.\n\n"
	return brief
}

func (r review) troubles() section {
	s := section{opening: "### Held or failing\n\n", noun: "held or failing table"}
	s.items = append(r.grouped("- **Held** %s: %s", details(plan.HoldTable)),
		r.grouped("- **Last load failed** %s: %s", details(LastLoadFailed))...)
	return s
}

func (r review) slots() section {
	s := section{opening: "### Changes the source database\n\n", noun: "replication slot"}
	s.items = r.grouped("- **Replication slot** for %s: %s is made in the source with a publication, unless its other "+
		"tables have it already. The source then keeps its WAL until an apply has loaded it, "+
		"so its disk fills if applies stop.", func(t table) (names []markdown) {
		for _, effect := range t.effects.all(plan.JoinSlot) {
			names = append(names, t.name(effect.To))
		}
		return names
	})
	return s
}

func (r review) warnings() section {
	s := section{opening: "### Warnings\n\n", noun: "warning"}
	if complete := r.saved.Complete; complete != nil && !*complete {
		s.items = append(s.items, "- The plan leaves some resources out, as with `-target`.")
	}
	for _, check := range r.saved.Checks {
		if check.Address.Kind == "check" && (check.Status == "fail" || check.Status == "error") {
			s.items = append(s.items, "- "+code(check.Address.Display)+" fails.")
		}
	}
	s.items = append(s.items, r.grouped("- %s: %s", table.warnings)...)
	s.items = append(s.items, r.skipped[:min(len(r.skipped), mostNamed)]...)
	if more := len(r.skipped) - mostNamed; more > 0 {
		s.items = append(s.items, "- The sources skip "+counted(more, "more table")+". Each lists them in `skipped`.")
	}
	return s
}
