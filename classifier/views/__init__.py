"""What leaves the dashboard: the report, the patient sheet and table exports."""
