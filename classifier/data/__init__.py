"""Reading files, the roles of their columns, and splitting patients."""
