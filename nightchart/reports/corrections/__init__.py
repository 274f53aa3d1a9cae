"""Physicians' corrections of extracted facts. The view `report_results` applies them."""
