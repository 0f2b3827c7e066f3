variable "environment" {
  type = string
}

variable "shop_url" {
  type = string
}

resource "dataload_connection" "shop" {
  url           = var.shop_url
  password_from = "env:SHOP_PASSWORD"
}

resource "dataload_source" "shop" {
  name    = "shop"
  from    = dataload_connection.shop.handle
  to      = dataload_connection.warehouse.handle
  include = ["public.*"]

  # Each environment has its own tables, ledger and history.
  schema     = "raw_${var.environment}"
  on_destroy = var.environment == "production" ? "keep" : "drop"
}

resource "dataload_table" "shop" {
  for_each = dataload_source.shop.tables
  source   = dataload_source.shop.handle
  table    = each.key
}
