# Creates Redmine's tables, and adds people, projects, issues, time, a wiki, news and a forum.

require '/usr/share/redmine/config/application'
Rails.application.config.before_initialize { |app| app.config.eager_load = false }
Rails.application.initialize!
ActiveRecord::Migration.verbose = false
ActiveRecord::Base.connection.execute('PRAGMA synchronous = OFF')
ActiveRecord::Tasks::DatabaseTasks.migrate
ActiveRecord::Base.descendants.each(&:reset_column_information)
Redmine::DefaultData::Loader.load('en')

PASSWORD = 'Harbor-qa-2026'
TODAY = Date.today
Setting.notified_events = []
Setting.app_title = 'Harbor Projects'
Setting.text_formatting = 'common_mark'
Setting.welcome_text = 'Plans, issues and notes of the **Harbor** software team.'

def attach(container, name)
  File.open("/run/app/incoming/#{name}", 'rb') do |file|
    Attachment.create!(container: container, file: file, filename: name, author: User.current)
  end
end

def revise(issue, user, notes, changes = {})
  issue = Issue.find(issue.id)
  issue.init_journal(user, notes)
  issue.update!(changes)
end

mara = User.find_by_login('admin')
mara.update!(login: 'mara', firstname: 'Mara', lastname: 'Holm', mail: 'mara@example.com',
             password: PASSWORD, must_change_passwd: false)
User.current = mara
people = [mara] + [%w[jonas Jonas Weber], %w[priya Priya Nair], %w[tomas Tomás Ortega], %w[olga Ольга Петрова],
                   ['maria', 'María Fernanda', 'Álvarez de la Cruz-Montenegro']].map do |login, first, last|
  User.create!(login: login, firstname: first, lastname: last, mail: "#{login}@example.com", password: PASSWORD)
end
people.each(&:pref) # or the first view of each person would add this row
Group.create!(name: 'Support').users << people[2..3]
manager, developer = Role.givable.to_a
bug, = trackers = Tracker.sorted.to_a
customer = IssueCustomField.create!(name: 'Customer', field_format: 'list', is_for_all: true, is_filter: true,
                                    possible_values: ['Nordfracht', 'Côte Cargo', 'Baltic Rail'], trackers: trackers)
steps = IssueCustomField.create!(name: 'Steps to reproduce', field_format: 'text', is_for_all: true,
                                 full_width_layout: '1', text_formatting: 'full', trackers: [bug])

billing, tracking, app = projects = [
  ['Billing', 'billing', 'Invoices and payments'], ['Shipment tracking', 'tracking', 'Where each container is'],
  ['Kunden-App für Fähren', 'ferry-app', 'Tickets on the phone']
].map do |name, identifier, description|
  project = Project.create!(name: name, identifier: identifier, description: description, trackers: trackers,
                            enabled_module_names: Redmine::AccessControl.available_project_modules - [:repository])
  people.each { |user| Member.create!(project: project, principal: user, roles: [user.admin? ? manager : developer]) }
  project
end
app.reload.set_parent!(tracking.reload)
projects.each(&:reload)
versions = { '1.0' => 20, '1.1' => 75 }.map do |name, days|
  Version.create!(project: billing, name: name, effective_date: TODAY + days, description: "Release #{name}")
end
categories = %w[Backend Layout].map { |name| IssueCategory.create!(project: billing, name: name) }

parts = ['Invoice PDF', 'Tax rounding', 'Credit note', 'Reminder mail', 'Currency picker (€, £)', 'CSV export',
         'Customer search', 'Überweisung form', 'Port map']
faults = ['is slow for large accounts', 'shows the wrong date', 'needs a German translation',
          'cannot take an empty address', 'should remember the last choice']
priorities = IssuePriority.active.to_a
issues = faults.product(parts).each_with_index.map do |(fault, part), i|
  project = i < 36 ? billing : projects[1 + i % 2]
  planned = project == billing ? { fixed_version: versions[i % 2], category: categories[i % 2] } : {}
  issue = Issue.create!(
    project: project, tracker: trackers[i % 3], subject: "#{part} #{fault}", author: people[i % 6],
    assigned_to: i % 7 == 6 ? nil : people[i % 5], priority: priorities[i % 4], estimated_hours: 2 + i % 5,
    description: "Seen on **staging**.\n\n- check the totals\n- tell support",
    start_date: TODAY - 25 + i, due_date: TODAY - 12 + i, **planned,
    custom_field_values: { customer.id => customer.possible_values[i % 3], steps.id => 'Open an invoice and print it.' }
  )
  issue.update_columns(created_on: (46 - i).days.ago)
  issue
end
status = IssueStatus.all.index_by(&:name)
issues.each_with_index do |issue, i|
  revise(issue, people[i % 6], 'I am on it.', status: status['In Progress'], done_ratio: 30) if i % 4 == 0
  revise(issue, people[2], 'A customer asked about this again.') if i % 3 == 1
  revise(issue, mara, '', status: status['Closed'], done_ratio: 100) if i % 8 == 5
end
issues[2..3].each { |child| revise(child, mara, '', parent_issue_id: issues[1].id) }
IssueRelation.create!(issue_from: issues[6].reload, issue_to: issues[7].reload, relation_type: 'blocks')
issues.last(3).each { |issue| Watcher.create!(watchable: issue, user: mara) }
['screen.png', 'server log.txt', 'Übersicht März.png'].each { |name| attach(issues[35].reload, name) }
activities = TimeEntryActivity.shared.to_a
30.times do |i|
  TimeEntry.create!(issue: issues[i].reload, user: people[i % 4], author: mara, spent_on: TODAY - i,
                    hours: 0.75 * (1 + i % 5), activity: activities[i % 2], comments: 'Analysis and fix')
end
IssueQuery.create!(name: 'Open work in detail', user: mara, visibility: Query::VISIBILITY_PUBLIC,
                   column_names: [:tracker, :status, :subject, :assigned_to, :"cf_#{steps.id}"])
IssueQuery.create!(name: 'By assignee', user: mara, visibility: Query::VISIBILITY_PUBLIC, group_by: 'assigned_to')

projects.each do |project|
  wiki = project.wiki || Wiki.create!(project: project, start_page: 'Wiki')
  texts = { 'Wiki' => 'Start with the [[Runbook]] or the [[Übergabe]]. See also #1.',
            'Runbook' => "## Restart\n\n```sh\nmake restart\n```\n\n## Contacts\n\n| Who | When |\n|---|---|\n| Jonas | Nights |",
            'Übergabe' => 'What the next shift must know.' }
  texts.each do |title, text|
    page = WikiPage.new(wiki: wiki, title: title, parent: wiki.find_page('Wiki'))
    page.save_with_content(WikiContent.new(text: "# #{title}\n\n#{text}", author: mara)) or raise "no page #{title}"
  end
end
['Ask in the billing channel.', 'Releases go out on Tuesdays.', 'Support has its own rota.'].each_with_index do |line, i|
  content = billing.reload.wiki.find_page('Wiki').content
  content.update!(text: "#{content.text}\n\n#{line}", author: people[i + 1], comments: 'Add a note')
end
billing.reload.wiki.find_page('Wiki').content.versions.find_by(version: 2).destroy

['Release 0.9 is out', 'New office in Malmö', 'Planned maintenance'].each do |title|
  news = News.create!(project: billing, author: mara, title: title, summary: 'In short', description: 'More soon.')
  Comment.create!(commented: news, author: people[1], comments: 'Good to hear.')
end
document = Document.create!(project: billing, title: 'Tax rates', category: DocumentCategory.first)
attach(document, 'rates.csv')
attach(versions[0], 'rates.csv')
board = Board.create!(project: billing, name: 'General', description: 'Questions and ideas')
['Which PDF library?', 'Naming of branches', 'Lunch on Friday'].each do |subject|
  topic = Message.create!(board: board, author: people[3], subject: subject, content: 'What do you think?')
  Message.create!(board: board, parent: topic, author: mara, subject: "RE: #{subject}", content: 'Let us talk.')
end
