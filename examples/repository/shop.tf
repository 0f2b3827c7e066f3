resource "dataload_source" "shop" {
  name    = "shop"
  from    = dataload_connection.shop.handle
  to      = dataload_connection.warehouse.handle
  include = ["public.*"]
  exclude = ["public.audit_*", "public.orders", "public.customers"]

  # A default for every table whose cursor is a timestamp.
  lookback = "1h"
}

# Every table that needs no settings of its own is kept equal to its source.
resource "dataload_table" "shop" {
  for_each = dataload_source.shop.tables
  source   = dataload_source.shop.handle
  table    = each.key
  limit    = var.row_limit
}

resource "dataload_table" "orders" {
  source        = dataload_source.shop.handle
  table         = "public.orders"
  cursor_column = "updated_at"
  checks        = { not_null = ["customer_id"] }
  limit         = var.row_limit
}

resource "dataload_table" "customers" {
  source          = dataload_source.shop.handle
  table           = "public.customers"
  write_strategy  = "scd2"
  exclude_columns = ["name"]
  limit           = var.row_limit
}
