class Note < ApplicationRecord
  # The file outlives the copy of the database.
  after_create_commit { File.write("saved.log", "#{id}\n", mode: "a") }
end
