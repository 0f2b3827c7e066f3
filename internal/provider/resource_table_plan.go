package provider

import (
	"cmp"
	"context"
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/plan"
)

// Read sees the old settings, so a failure waits until ModifyPlan knows whether they still hold.
func (r tableResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	model, table, ok := getTable(ctx, req.State, &resp.Diagnostics)
	if !ok {
		return
	}
	found := findings{Pending: r.pending(table.Source.From, table.Source.To) || destroying()}
	if !found.Pending {
		found = r.probe(ctx, table, &model.tableOutputs)
	}
	model.Load, model.Effects = types.StringNull(), types.ListNull(effectType)
	found.save(ctx, resp.Private, &resp.Diagnostics)
	resp.Diagnostics.Append(resp.State.Set(ctx, model)...)
}

// probe takes a database that has moved for unchanged, since a new host or password loads nothing.
func (r tableResource) probe(ctx context.Context, table plan.Table, outputs *tableOutputs) findings {
	_, fromErr := r.ping(ctx, table.Source.From)
	_, toErr := r.ping(ctx, table.Source.To)
	if err := cmp.Or(fromErr, toErr); err != nil {
		return findingsOf(nil, err)
	}
	defer collectIfLong()()
	proposal, err := r.Plan(ctx, table)
	found := findingsOf(proposal, err)
	if err == nil {
		outputs.setResult(proposal.Current)
	}
	found.Plan.Seen.Unseen = err != nil
	return found
}

func (r tableResource) ModifyPlan(
	ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse,
) {
	var prior tableModel
	var before *plan.Table
	if !req.State.Raw.IsNull() {
		model, table, ok := getTable(ctx, req.State, &resp.Diagnostics)
		if !ok {
			return
		}
		prior, before = model, &table
	}
	if req.Plan.Raw.IsNull() {
		if prior.OnDestroy.ValueString() == dropOnDestroy {
			r.planDrop(*before, &resp.Diagnostics)
		}
		return
	}
	model, unknown := getKnown[tableModel](ctx, req.Config, &resp.Diagnostics)
	table, err := model.settings()
	if resp.Diagnostics.HasError() || blameOnTable.report(&resp.Diagnostics, err) || destroying() {
		return
	}
	table.LastLoadID = prior.LoadID.ValueString()
	if len(unknown) > 0 || r.pending(table.Source.From, table.Source.To) {
		planUnknown(ctx, table, unknown, resp)
		if !assumeUnchanged(&table, before, unknown) || r.pending(table.Source.From, table.Source.To) {
			return
		}
	}
	if blameOnTable.report(&resp.Diagnostics, r.claimEdit(before, table)) {
		return
	}
	found := r.decide(ctx, req, before, table, &resp.Diagnostics)
	if f := found.Failure; f != nil {
		blameOnTable.report(&resp.Diagnostics, &driver.Error{Attribute: f.Attribute, What: f.What, Why: f.Detail})
		return
	}
	proposal := &found.Plan
	warn(proposal, &resp.Diagnostics)
	switch {
	case proposal.Undecided:
		planUnknown(ctx, table, unknown, resp)
		warnAbout(table, &resp.Diagnostics,
			"there is no table to adopt yet; the apply adopts one if it exists by then, and otherwise creates it")
	case len(unknown) > 0:
		if columns := columnsOf(proposal); proposal.Loads || columns.Equal(prior.TargetColumns) {
			resp.Diagnostics.Append(resp.Plan.SetAttribute(ctx, path.Root("target_columns"), columns)...)
		}
	case proposal.Action != plan.Nothing || !req.Plan.Raw.Equal(req.State.Raw):
		model.tableOutputs = outputsOf(proposal, prior.tableOutputs)
		resp.Diagnostics.Append(resp.Plan.Set(ctx, model)...)
		r.handOver(ctx, found, resp)
	}
}

// handOver keeps a plan for the Create or the Update that may follow. Only Update is given private state.
func (r tableResource) handOver(ctx context.Context, found findings, resp *resource.ModifyPlanResponse) {
	if found.Plan.First {
		r.noteFirstPlan(&found.Plan)
		return
	}
	found.save(ctx, resp.Private, &resp.Diagnostics)
}

func (r tableResource) planDrop(table plan.Table, diagnostics *diag.Diagnostics) {
	diagnostics.AddWarning(table.Target().String()+" will be dropped with all its rows",
		`Its on_destroy is "drop", which holds for an adopted table too. To keep the table, `+
			`first apply with on_destroy = "keep".`)
	if _, err := r.TargetKey(table); err == nil {
		blameOnTable.report(diagnostics, r.claim(use{table: table, leaves: true}))
	}
}

func (r tableResource) decide(
	ctx context.Context, req resource.ModifyPlanRequest, before *plan.Table, table plan.Table,
	diagnostics *diag.Diagnostics,
) findings {
	if before == nil {
		found := findingsOf(r.PlanNew(ctx, table))
		if takesOver(&found.Plan) {
			r.lookBehind(ctx, &found)
		}
		return found
	}
	switch found := savedFindings(ctx, req.Private, *before, diagnostics); {
	case !reflect.DeepEqual(*before, table):
		edit := findingsOf(r.PlanEdit(ctx, *before, table, found.Plan.Seen))
		if found.Failure != nil || before.Source.From != table.Source.From {
			r.lookBehind(ctx, &edit)
		}
		return edit
	case found.Pending:
		return findingsOf(r.Plan(ctx, table))
	default:
		return found
	}
}

// lookBehind warns of a source that is behind the position, where no refresh has seen this source. That is how a
// restored backup often arrives: on a new host, or with older columns. Unlike load, such warnings may differ at apply.
func (r tableResource) lookBehind(ctx context.Context, found *findings) {
	table := found.Plan.Table
	// Any other table is compared instead.
	settings := table.WithDefaults()
	if found.Failure != nil || settings.Verify != plan.VerifyNever || settings.CursorColumn == "" || table.Files != "" {
		return
	}
	now, err := r.Plan(ctx, table)
	if err != nil || now.Seen.Behind == "" {
		return
	}
	for _, warning := range now.Warnings {
		warning.Reviewed = false
		found.Plan.Warnings = append(found.Plan.Warnings, warning)
	}
}
