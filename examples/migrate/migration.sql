CREATE TABLE IF NOT EXISTS accounts (email TEXT);
ALTER TABLE accounts ADD COLUMN plan TEXT DEFAULT 'free';
CREATE UNIQUE INDEX one_account_each ON accounts (email);
