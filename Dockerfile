FROM python:3.11-slim
WORKDIR /app
COPY requirements.txt ./
RUN pip install --no-cache-dir -r requirements.txt
COPY pyproject.toml README.md ./
COPY brokenly brokenly
COPY templates templates
RUN pip install --no-cache-dir --no-deps . && mkdir -m 1777 /data
ENV BROKENLY_DATA_DIR=/data
VOLUME /data
USER nobody
EXPOSE 8000
CMD ["brokenly", "serve", "--host", "0.0.0.0"]
