"""From records to documents: dates, offsets, tag schemes and adjudication."""
