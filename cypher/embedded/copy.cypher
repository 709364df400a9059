COPY <<table>> FROM $rows
