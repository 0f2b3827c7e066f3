package engine

import (
	"context"
	"slices"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/internal/feed"
	"terraform-provider-dataload/engine/internal/preflight"
	"terraform-provider-dataload/engine/internal/schema"
	"terraform-provider-dataload/engine/internal/strategy"
	"terraform-provider-dataload/engine/plan"
)

// sizeNumbers returns the types that a plan's loose columns need in the place of those that they have. It looks only
// when a load is due, and then at no more rows than that load would read.
func (p *preparation) sizeNumbers(ctx context.Context, proposal *plan.Plan) (map[string]driver.Type, error) {
	s, seen := p.state.Schema, proposal.Seen
	sizable := s.Sizable()
	if len(sizable) == 0 {
		return nil, nil
	}
	edited := len(s.Edits()) > 0 || s.Rebuild || p.state.Moved
	// Unless on_inexact lets it be changed, a value that does not fit fails a count of its row, and its load.
	strict := !slices.ContainsFunc(sizable, func(column schema.Column) bool { return column.Leeway != nil })
	switch {
	case seen.Numbers != nil && !edited:
		return seen.Numbers, nil
	case !proposal.Loads || strict && seen.Counted != nil:
		return nil, nil
	}
	var span driver.Range
	failed := slices.ContainsFunc(proposal.Warnings, func(w plan.Warning) bool { return w.Kind == plan.LastLoadFailed })
	if inputs := p.feed.Inputs(p.state, seen); len(inputs) == 1 && !s.StartsEmpty() && !s.Reshapes() && !failed {
		// A large table is not scanned for a few changes. If one of them does not fit, the next plan scans it.
		if inputs[0].Kind == strategy.Changes && p.state.Rows >= feed.FewRows && strict {
			return nil, nil
		}
		if inputs[0].Kind == strategy.Rows {
			span = inputs[0].Span
		}
	}
	// The feed's own relation may be unusable, after a read that failed at a value.
	source, err := p.source.Source.Select(ctx, p.selection)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	return preflight.SizeNumbers(ctx, source, s, span)
}
