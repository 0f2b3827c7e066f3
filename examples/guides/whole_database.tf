resource "dataload_source" "shop" {
  name    = "shop"
  from    = dataload_connection.shop.handle
  to      = dataload_connection.warehouse.handle
  include = ["*"]

  # With the schema in the name, sales.customers and billing.customers do not collide.
  table_names = "{source}__{schema}__{table}"
  # Tables with a primary key follow the WAL. Views and the others are compared with their source.
  changes = { from = "wal", on_delete = "mark" }
}

resource "dataload_table" "shop" {
  for_each = dataload_source.shop.tables
  source   = dataload_source.shop.handle
  table    = each.key
}
