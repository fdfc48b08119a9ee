command: python3 /app/program/ingest.py /app/ingested_program /app/input_data /app/output
