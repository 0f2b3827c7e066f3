package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-dataload/engine"
	"terraform-provider-dataload/internal/handle"
)

type tablesDataSource struct{ *run }

type tablesModel struct {
	From    string                 `tfsdk:"from"`
	Include []string               `tfsdk:"include"`
	Exclude []string               `tfsdk:"exclude"`
	Tables  map[string]listedModel `tfsdk:"tables"`
}

type listedModel struct {
	Columns       []string    `tfsdk:"columns"`
	PrimaryKey    []string    `tfsdk:"primary_key"`
	EstimatedRows types.Int64 `tfsdk:"estimated_rows"`
}

func (tablesDataSource) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = "dataload_tables"
}

func (tablesDataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	patterns := func(description string) schema.ListAttribute {
		return schema.ListAttribute{
			MarkdownDescription: description, Optional: true, ElementType: types.StringType, Validators: noNullItems,
		}
	}
	names := func(description string) schema.ListAttribute {
		return schema.ListAttribute{MarkdownDescription: description, Computed: true, ElementType: types.StringType}
	}
	resp.Schema = schema.Schema{
		MarkdownDescription: "A database's tables and views with their columns and keys, " +
			"to choose each table's settings by. A saved plan keeps the list that it was made with.",
		Attributes: map[string]schema.Attribute{
			"from":    schema.StringAttribute{MarkdownDescription: "The `handle` of a connection.", Required: true},
			"include": patterns("Patterns of the tables and views to list, as in `dataload_source`. Defaults to all."),
			"exclude": patterns("Patterns of those to leave out."),
			"tables": schema.MapNestedAttribute{
				MarkdownDescription: "The tables and views, by `schema.table`.",
				Computed:            true,
				NestedObject: schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
					"columns":     names("The columns' names, in order. Empty for a table that cannot be read."),
					"primary_key": names("The primary key's columns. Empty when there is none."),
					"estimated_rows": schema.Int64Attribute{
						MarkdownDescription: "The database's own estimate. Null when it has none.", Computed: true,
					},
				}},
			},
		},
	}
}

func (d tablesDataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	var model tablesModel
	if !failed(&resp.Diagnostics, req.Config.Get(ctx, &model)) &&
		!blameOnSource.report(&resp.Diagnostics, d.list(ctx, &model, &resp.Diagnostics)) {
		resp.Diagnostics.Append(resp.State.Set(ctx, model)...)
	}
}

func (d tablesDataSource) list(ctx context.Context, model *tablesModel, diagnostics *diag.Diagnostics) error {
	from, err := handle.Connection("from", model.From)
	if err != nil {
		return err
	}
	include := model.Include
	if include == nil {
		include = []string{"*"}
	}
	listing, err := d.Tables(ctx, from, include, model.Exclude)
	model.Tables = map[string]listedModel{}
	for _, table := range listing.Tables {
		description, err := d.Describe(ctx, from, table.Name.String())
		if engine.IsUnreadable(err) {
			diagnostics.AddWarning("A table cannot be read, and is listed with no columns",
				table.Name.String()+": "+err.Error())
		} else if err != nil {
			return err
		}
		listed := listedModel{
			Columns: description.ColumnNames(), PrimaryKey: append([]string{}, description.PrimaryKey...),
		}
		if table.EstimatedRows >= 0 {
			listed.EstimatedRows = types.Int64Value(table.EstimatedRows)
		}
		model.Tables[table.Name.String()] = listed
	}
	return err
}
